import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import type { Server } from 'node:net';
import { join } from 'node:path';
import { Child } from '../child.js';
import { findProgram, PROJECT_ROOT, removeFolder, scratchFolder } from '../scratch.js';
import { bridgeTo } from './bridge.js';

const UNSHARE = ['--map-root-user', '--net'];
const IP = findProgram('ip', ['/usr/sbin', '/sbin']);

export const canMakeNamespace = (): boolean =>
  IP !== undefined && spawnSync('unshare', [...UNSHARE, 'true']).status === 0;

/** A network with only a loopback interface. One of its ports can be reached from outside, and it can reach a few outside. */
export class NetworkNamespace {
  private constructor(
    private readonly holder: Child,
    private readonly bridges: readonly Server[],
    private readonly folder: string,
  ) {}

  /** A port has the same number on both sides. */
  static async start(inward: number, outward: readonly number[]): Promise<NetworkNamespace> {
    const folder = scratchFolder('namespace');
    const bridges = [
      bridgeTo({ path: join(folder, `${inward}`) }).listen(inward, '127.0.0.1'),
      ...outward.map((port) => bridgeTo({ host: '127.0.0.1', port }).listen(join(folder, `${port}`))),
    ];
    await Promise.all(bridges.map((bridge) => once(bridge, 'listening')));
    const script = join(PROJECT_ROOT, 'libs/testing/dist/network/namespace-command.js');
    const args = [
      ...UNSHARE,
      process.execPath,
      script,
      folder,
      IP ?? 'ip',
      ...[inward, ...outward].map(String),
    ];
    const holder: Child = new Child('unshare', args, {}, () => holder.output.includes('ready'));
    return new NetworkNamespace(await holder.start(), bridges, folder);
  }

  /** Put before a command to run it inside. */
  get prefix(): string[] {
    return ['nsenter', `--target=${this.holder.pid}`, '--user', '--net', '--preserve-credentials'];
  }

  async stop(): Promise<void> {
    await this.holder.kill();
    for (const bridge of this.bridges) bridge.close();
    removeFolder(this.folder);
  }
}
