import { readdirSync, readFileSync } from 'node:fs';
import { z } from 'zod';
import { canonicalJson, sha256Hex } from '#signing';
import { EVENT_CATALOG } from './catalog.js';

// When this fails, undo the change and add a version of the event: CONTRIBUTING.md says how.
const RELEASED = {
  1: '9116faa4ac155fc3dc471a5785c99948671a0301e744edff3fa3fbc9fa3b125c',
  2: '0ae065ed857cc25949c57874f0698e0028012ccfa7adee9ca7536e936288cc9f',
};

it.each(Object.entries(RELEASED))('keeps the events of format %s as they were released', (format, hash) => {
  const schemas = [...EVENT_CATALOG]
    .filter(([, entry]) => entry.format === Number(format))
    .map(([type, { schema, topics }]) => [type, { topics, schema: z.toJSONSchema(schema, { io: 'input' }) }]);
  expect(sha256Hex(canonicalJson(Object.fromEntries(schemas)))).toBe(hash);
});

it('builds no event from a schema of the API', () => {
  const folder = new URL('.', import.meta.url);
  const files = readdirSync(folder, { recursive: true }).filter((name) => /^v\d+\/.*\.ts$/.test(name));
  const imports = files.flatMap((name) => [
    ...readFileSync(new URL(name, folder), 'utf8').matchAll(/ from '(.*)'/g),
  ]);
  expect(imports.length).toBeGreaterThan(0);
  expect(
    imports.map(([, path]) => path).filter((path) => !/^(zod|(\.|\.\.\/v\d+)\/[\w-]+\.js)$/.test(path)),
  ).toEqual([]);
});
