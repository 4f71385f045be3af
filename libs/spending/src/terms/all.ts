import type { TaskTerms, TermsInForce } from '#contracts';
import { allowMemos } from './allow-memos.js';
import { approvalAbove, approvals, holdFor } from './approvals.js';
import { budgets } from './budgets.js';
import { maxPerPayment, maxTotal } from './caps.js';
import { currency } from './currency.js';
import { agent, name, nonce, supersedes } from './identity.js';
import { limits, timeZone } from './limits.js';
import { captures, payeeGroups, payeeIds, payees } from './payees.js';
import { audiences, intents } from './purposes.js';
import { repeatWindow } from './repeat-window.js';
import { requireAp2 } from './require-ap2.js';
import { requireEvidence } from './require-evidence.js';
import type { Narrowable, Term } from './term.js';
import { validFrom, validUntil } from './validity.js';

type EveryTerm = {
  readonly [Field in keyof Required<TermsInForce>]: Term<TermsInForce[Field]> &
    (Field extends keyof TaskTerms ? Narrowable : unknown);
};

/** In the order of their words and errors. A new term does not compile until it is here, nor one that a task takes without `narrow`. */
export const TERMS: EveryTerm = {
  name,
  agent,
  currency,
  maxPerPayment,
  maxTotal,
  approvalAbove,
  approvals,
  holdFor,
  repeatWindow,
  payees,
  payeeGroups,
  payeeIds,
  captures,
  budgets,
  limits,
  timeZone,
  requireEvidence,
  allowMemos,
  audiences,
  intents,
  validFrom,
  validUntil,
  requireAp2,
  supersedes,
  nonce,
};
