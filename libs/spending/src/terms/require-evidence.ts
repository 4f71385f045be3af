import type { RuleCheck } from '../context.js';
import type { evidenceBreaches } from '../evidence/rule.js';
import { payeeIn } from './payees.js';
import type { Term } from './term.js';
import { errorIf } from './values.js';

export const EVIDENCE_REQUIRED = 'Must show the amount, the payee and any invoice number';

/** The rule book gives it the reader, whose parsers a browser must not load. */
export const judgeEvidence =
  (read: typeof evidenceBreaches): RuleCheck =>
  ({ terms }, proposal, { listing }) =>
    terms.requireEvidence ? read(proposal, terms.currency, payeeIn(terms, proposal.payee, listing)) : [];

export const requireEvidence = {
  narrow: (parent, task) =>
    errorIf(
      parent.requireEvidence === true && task.requireEvidence === false,
      'requireEvidence',
      'cannot be turned off by a task',
    ),
  words: ['Evidence', (terms) => (terms.requireEvidence ? EVIDENCE_REQUIRED : 'Optional')],
} satisfies Term;
