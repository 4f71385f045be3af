import { execFileSync, type SpawnOptions } from 'node:child_process';
import { chownSync, existsSync, readdirSync, realpathSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Child, mustRun } from '../child.js';
import { findProgram, freePort, removeFolder, scratchFolder } from '../scratch.js';
import { queryOnce } from './databases.js';

const DEBIAN_FOLDER = '/usr/lib/postgresql';

/** The path of one of the machine's Postgres programs, such as `pg_dump`. */
export function postgresProgram(name: string): string | undefined {
  const versions = existsSync(DEBIAN_FOLDER)
    ? readdirSync(DEBIAN_FOLDER).sort((a, b) => Number(b) - Number(a))
    : [];
  const initdb = findProgram(
    'initdb',
    versions.map((version) => join(DEBIAN_FOLDER, version, 'bin')),
  );
  return initdb && findProgram(name, [dirname(realpathSync(initdb))]);
}

export interface LocalPostgres {
  /** A superuser's URL. */
  readonly url: string;
  /** Ends the server at once, so that it must recover from its log, and starts it again. */
  crashAndRestart(): Promise<void>;
  stop(): Promise<void>;
}

export interface TlsFiles {
  readonly certificate: string;
  readonly key: string;
}

/** A scratch folder for the data of servers that share one superuser. */
export class PostgresFolder {
  readonly path: string = scratchFolder('postgres');
  private readonly owner = unprivilegedOwner();
  private readonly password = crypto.randomUUID();
  readonly options: SpawnOptions = { ...this.owner, cwd: this.path };

  constructor() {
    if (this.owner) chownSync(this.path, this.owner.uid, this.owner.gid);
  }

  urlAt(port: number): string {
    return `postgres://postgres:${this.password}@127.0.0.1:${port}/postgres`;
  }

  write(name: string, text: string): string {
    const file = join(this.path, name);
    writeFileSync(file, text, { mode: 0o600 });
    if (this.owner) chownSync(file, this.owner.uid, this.owner.gid);
    return file;
  }

  async run(program: string, args: readonly string[]): Promise<void> {
    await mustRun(installed(program), args, this.options);
  }

  initialise(data: string): Promise<void> {
    const login = ['-U', 'postgres', '-A', 'md5', '--pwfile', this.write('password', this.password)];
    return this.run('initdb', ['-D', data, '-E', 'UTF8', '--no-locale', '-N', ...login]);
  }

  start(data: string, port: number, settings: readonly string[]): Promise<Child> {
    const plain = [
      `port=${port}`,
      'listen_addresses=127.0.0.1',
      'unix_socket_directories=',
      'max_connections=400',
    ];
    const args = ['-D', data, ...[...plain, ...settings].flatMap((each) => ['-c', each])];
    return new Child(installed('postgres'), args, this.options, () =>
      queryOnce(this.urlAt(port), 'SELECT').then(() => true),
    ).start();
  }
}

/** A private cluster on loopback, with default durability. With `tls`, it takes no plain connection but the superuser's. */
export async function startLocalPostgres(tls?: TlsFiles): Promise<LocalPostgres> {
  const folder = new PostgresFolder();
  await folder.initialise('data');
  const port = await freePort();
  const rules = 'host all postgres 127.0.0.1/32 md5\nhostssl all all 127.0.0.1/32 md5\n';
  const settings = tls
    ? [
        'ssl=on',
        `ssl_cert_file=${folder.write('cert.pem', tls.certificate)}`,
        `ssl_key_file=${folder.write('key.pem', tls.key)}`,
        `hba_file=${folder.write('hba.conf', rules)}`,
      ]
    : [];
  const server = await folder.start('data', port, settings);
  return {
    url: folder.urlAt(port),
    crashAndRestart: async () => {
      await server.stop('SIGQUIT');
      await server.start();
    },
    stop: async () => {
      await server.stop('SIGQUIT');
      removeFolder(folder.path);
    },
  };
}

function installed(name: string): string {
  const path = postgresProgram(name);
  if (!path) throw new Error(`Postgres is not installed: ${name} was not found`);
  return path;
}

/** Postgres refuses to run as root. */
function unprivilegedOwner(): { uid: number; gid: number } | undefined {
  if (process.getuid?.() !== 0) return undefined;
  const id = (flag: string): number => Number(execFileSync('id', [flag, 'nobody'], { encoding: 'utf8' }));
  return { uid: id('-u'), gid: id('-g') };
}
