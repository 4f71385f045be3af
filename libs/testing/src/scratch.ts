import { once } from 'node:events';
import { randomInt } from 'node:crypto';
import { createSocket } from 'node:dgram';
import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const PROJECT_ROOT: string = fileURLToPath(new URL('../../..', import.meta.url));

export function scratchFolder(purpose: string): string {
  return mkdtempSync(join(tmpdir(), `outlay-${purpose}-`));
}

export function removeFolder(path: string): void {
  rmSync(path, { recursive: true, force: true, maxRetries: 3 });
}

/** From below the range that systems use for outgoing connections, so that it stays free while its server restarts. With `count`, it is the first of so many. */
export async function freePort(count = 1): Promise<number> {
  for (;;) {
    const first = randomInt(12_000, 32_000);
    const ports = Array.from({ length: count }, (_, nth) => first + nth);
    const claims = await Promise.all(ports.map(async (port) => (await claim(port)) && isFree(port)));
    if (!claims.includes(false)) return first;
  }
}

/** Holds the UDP port of that number until this process ends, so no other test process takes the port of a stopped server. */
function claim(port: number): Promise<boolean> {
  const socket = createSocket('udp4').unref();
  return once(socket.bind(port, '127.0.0.1'), 'listening').then(
    () => true,
    () => once(socket.close(), 'close').then(() => false),
  );
}

async function isFree(port: number): Promise<boolean> {
  const probe = createServer().listen(port, '127.0.0.1');
  return once(probe, 'listening').then(
    () => once(probe.close(), 'close').then(() => true),
    () => false,
  );
}

export function findProgram(name: string, otherFolders: readonly string[] = []): string | undefined {
  const folders = [...otherFolders, ...(process.env.PATH ?? '').split(delimiter)];
  return folders.map((folder) => join(folder, name)).find((path) => existsSync(path));
}
