import type { TermsInForce } from '#contracts';
import type { Term } from './term.js';
import { errorIf } from './values.js';

// The rule book adds its rule, whose parsers a browser must not load.

type Requirement = TermsInForce['requireEvidence'];

export const strictnessOf = (required: Requirement): number =>
  required === 'document' ? 2 : required ? 1 : 0;

/** The one level of a chain whose terms ask most of evidence. */
export const strictestOf = <Level extends { readonly terms: TermsInForce }>(
  chain: readonly Level[],
): Level[] =>
  chain.length < 2
    ? [...chain]
    : chain
        .toSorted((a, b) => strictnessOf(b.terms.requireEvidence) - strictnessOf(a.terms.requireEvidence))
        .slice(0, 1);

export const describeEvidence = (required: Requirement): string =>
  [
    'Optional',
    'Must show the amount, the payee and any invoice number',
    'A document, which must show the amount, the payee and any invoice number',
  ][strictnessOf(required)] ?? '';

export const requireEvidence = {
  narrow: ({ requireEvidence: parent }, { requireEvidence: own = parent }) =>
    errorIf(
      strictnessOf(own) < strictnessOf(parent),
      'requireEvidence',
      own ? 'must stay "document" for a task' : 'cannot be turned off by a task',
    ),
  words: ['Evidence', (terms) => describeEvidence(terms.requireEvidence)],
} satisfies Term;
