import { existsSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

/** A folder of other people's public files, kept beside the checkout; undefined where it is absent. */
export function sharedData(folder: string): string | undefined {
  const path = fileURLToPath(new URL(`../../../../shared/data/${folder}`, import.meta.url));
  return existsSync(path) ? path : undefined;
}
