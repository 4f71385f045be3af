import { constants, runInThisContext } from 'node:vm';

/**
 * Imports a built file of this library with Node's own loader. Jest's would load it anew for every spec, while this
 * copy, with its state, lasts as long as the worker.
 */
export function natively<Module>(path: string): Promise<Module> {
  const { href } = new URL(`../dist/${path}`, import.meta.url);
  const isInJest = import.meta.url.endsWith('.ts');
  if (!isInJest) return import(href) as Promise<Module>;
  return runInThisContext(`import(${JSON.stringify(href)})`, {
    importModuleDynamically: constants.USE_MAIN_CONTEXT_DEFAULT_LOADER,
  }) as Promise<Module>;
}
