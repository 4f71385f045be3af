import { randomUUID } from 'node:crypto';
import { link, mkdir, open, readFile, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { Anchor } from './anchor.js';

const codeOf = (error: unknown): string | undefined => (error as NodeJS.ErrnoException).code;

export class FolderAnchor implements Anchor {
  constructor(private readonly folder: string) {}

  async read(name: string): Promise<string | undefined> {
    try {
      return await readFile(join(this.folder, name), 'utf8');
    } catch (error) {
      if (codeOf(error) === 'ENOENT') return undefined;
      throw error;
    }
  }

  /** A hard link appears whole and, unlike a rename, never replaces a file. */
  async create(name: string, text: string): Promise<boolean> {
    const path = join(this.folder, name);
    const draft = join(dirname(path), `.${randomUUID()}.tmp`);
    if (await mkdir(dirname(path), { recursive: true })) await syncFolder(this.folder);
    try {
      await writeFile(draft, text, { flush: true });
      await link(draft, path);
    } catch (error) {
      if (codeOf(error) === 'EEXIST') return false;
      throw error;
    } finally {
      await rm(draft, { force: true });
    }
    await syncFolder(dirname(path));
    return true;
  }
}

async function syncFolder(folder: string): Promise<void> {
  // Windows cannot open a folder.
  if (process.platform === 'win32') return;
  const handle = await open(folder, 'r');
  await handle.sync().finally(() => handle.close());
}
