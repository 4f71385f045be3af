import { MANDATE_ID } from '#contracts/endpoints';
import type { Term } from './term.js';
import { errorIf } from './values.js';

export const name = {
  check: ({ name = '' }) => errorIf(MANDATE_ID.test(name), 'name', 'must not look like an id'),
  inherit: () => undefined,
  words: ['Name', (terms) => terms.name],
} satisfies Term;

export const agent = { words: ['Agent', (terms) => terms.agent] } satisfies Term;

export const supersedes = { inherit: () => undefined, words: null } satisfies Term;

export const nonce = { inherit: () => undefined, words: null } satisfies Term;
