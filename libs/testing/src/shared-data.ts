import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { PROJECT_ROOT } from './scratch.js';

const SHARED = join(PROJECT_ROOT, '..', 'shared');

/**
 * A folder of other people's public files, kept beside the checkout. It is null in a clone that has no `../shared`,
 * where `describeWith` may skip even in CI, and undefined if `../shared` is there but lacks the folder.
 */
export function sharedData(folder: string): string | null | undefined {
  if (!existsSync(SHARED)) return null;
  const path = join(SHARED, 'data', folder);
  return existsSync(path) ? path : undefined;
}
