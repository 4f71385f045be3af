import { register, type LoadHook } from 'node:module';
import { isMainThread } from 'node:worker_threads';
import { GUARDS } from './guards.js';

// Given to a service with `node --import saboteur.js?<guard>`. Node runs the hook on a thread of its own.
if (isMainThread) register(import.meta.url);

const removal = GUARDS[new URL(import.meta.url).search.slice(1)]?.removal ?? [];

export const load: LoadHook = async (url, context, next) => {
  const loaded = await next(url, context);
  const changes = removal.filter(({ file }) => url.endsWith(file));
  if (changes.length === 0) return loaded;
  let source = Buffer.from(loaded.source as Uint8Array).toString();
  for (const { find, put } of changes) {
    if (source.search(find) < 0) throw new Error(`${url} no longer holds ${find.source}; update guards.ts`);
    source = source.replace(find, put);
  }
  return { ...loaded, source };
};
