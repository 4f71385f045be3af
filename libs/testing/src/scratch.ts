import { once } from 'node:events';
import { randomInt } from 'node:crypto';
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

const handedOut = new Set<number>();

/** From below the range that systems use for outgoing connections, so that it stays free while its server restarts. */
export async function freePort(): Promise<number> {
  for (;;) {
    const port = randomInt(12_000, 32_000);
    if (handedOut.has(port)) continue;
    const probe = createServer().listen(port, '127.0.0.1');
    const free = await once(probe, 'listening').then(
      () => true,
      () => false,
    );
    if (!free) continue;
    await once(probe.close(), 'close');
    handedOut.add(port);
    return port;
  }
}

export function findProgram(name: string, otherFolders: readonly string[] = []): string | undefined {
  const folders = [...otherFolders, ...(process.env.PATH ?? '').split(delimiter)];
  return folders.map((folder) => join(folder, name)).find((path) => existsSync(path));
}
