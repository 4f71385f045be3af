import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { Api } from '../api.js';
import { Child, mustRun } from '../child.js';
import { findProgram, freePort, PROJECT_ROOT, removeFolder, scratchFolder } from '../scratch.js';

const program = (name: string): string | undefined =>
  findProgram(name, [join(PROJECT_ROOT, '.cache/go/bin')]);

/** For `describeWith`. */
export const needsLitewitness = (): Record<string, unknown> =>
  Object.fromEntries(['litewitness', 'witnessctl', 'ssh-agent'].map((name) => [name, program(name)]));

/** The C2SP witness of `filippo.io/torchwood`, with the ssh-agent that holds its key. */
export class Litewitness {
  private constructor(
    readonly server: Child,
    readonly url: string,
    readonly key: string,
    private readonly agent: Child,
    private readonly folder: string,
  ) {}

  static async start(name: string): Promise<Litewitness> {
    const folder = scratchFolder('witness');
    const [socket, keyFile] = [join(folder, 'agent'), join(folder, 'key')];
    const agent = await new Child('ssh-agent', ['-D', '-a', socket], {}, () => existsSync(socket)).start();
    await mustRun('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', keyFile]);
    await mustRun('ssh-add', [keyFile], { env: { ...process.env, SSH_AUTH_SOCK: socket } });
    const fingerprint = (await mustRun('ssh-keygen', ['-l', '-f', keyFile])).split(' ')[1] ?? '';
    const host = `127.0.0.1:${await freePort()}`;
    const args = [
      '-name',
      name,
      '-db',
      join(folder, 'db'),
      '-ssh-agent',
      socket,
      '-key',
      fingerprint,
      '-listen',
      host,
    ];
    const isReady = async (): Promise<boolean> => (await new Api(`http://${host}`).get('/')).status === 200;
    const server = await new Child(program('litewitness') ?? '', args, {}, isReady).start();
    return new Litewitness(
      server,
      `http://${host}`,
      /vkey=(\S+)/.exec(server.output)?.[1] ?? '',
      agent,
      folder,
    );
  }

  async follow(ledgerKey: string): Promise<void> {
    const log = ['-db', join(this.folder, 'db'), '-origin', ledgerKey.split('+')[0] ?? ''];
    await mustRun(program('witnessctl') ?? '', ['add-log', ...log]);
    await mustRun(program('witnessctl') ?? '', ['add-key', ...log, '-key', ledgerKey]);
  }

  async stop(): Promise<void> {
    await Promise.all([this.server.kill(), this.agent.kill()]);
    removeFolder(this.folder);
  }
}
