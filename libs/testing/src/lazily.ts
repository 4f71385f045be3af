import { createRequire } from 'node:module';
import type * as Undici from 'undici';

/** Jest loads this library anew for every spec, so a package that only some specs use is loaded at its first use. */
export function lazily<Package>(name: string): () => Package {
  let loaded: Package | undefined;
  return () => (loaded ??= createRequire(import.meta.url)(name) as Package);
}

export const undici: () => typeof Undici = lazily('undici');
