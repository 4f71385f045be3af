import type { LoadHook } from 'node:module';

const REBIND = '$rebind';

/**
 * Only a module can assign to its own functions, so each built module is given an export that does. Its other code is
 * neither read nor changed.
 */
export const load: LoadHook = async (url, context, next) => {
  const loaded = await next(url, context);
  if (loaded.format !== 'module' || url.includes('/node_modules/')) return loaded;
  const source = Buffer.from(loaded.source as Uint8Array).toString();
  return {
    ...loaded,
    source: `${source}\nexport const ${REBIND} = ($name, $value) => eval($name + ' = $value');`,
  };
};

/** Replaces a method, or a function that a module declares and exports, for every caller. */
export function replace<Owner extends object, Name extends keyof Owner & string>(
  owner: Owner,
  name: Name,
  replacementOf: (original: Owner[Name]) => NoInfer<Owner[Name]>,
): void {
  if (typeof owner[name] !== 'function') throw new TypeError(`There is no function ${name} to replace`);
  const replacement = replacementOf(owner[name]);
  const rebind = (owner as { [REBIND]?: (name: string, value: unknown) => void })[REBIND];
  if (rebind) rebind(name, replacement);
  else owner[name] = replacement;
  if (owner[name] !== replacement) throw new Error(`${name} was not replaced`);
}
