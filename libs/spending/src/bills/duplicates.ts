import type { Concern, Proposal } from '#contracts';
import { quoted, type RuleBreach, type RuleContext } from '../context.js';
import {
  repeatWindowMsOf,
  type Comparison,
  type Resemblance,
  type ResemblanceForReader,
} from './resemblance.js';

/** After this, a supplier may have begun its numbers again. */
const YEAR_MS = 365 * 86_400_000;

const idOf = ({ isReadable, earlier }: ResemblanceForReader): string | undefined =>
  isReadable ? earlier.id : undefined;
const nameOf = (resemblance: ResemblanceForReader): string =>
  idOf(resemblance) ?? 'a payment of another agent or task';

const isDuplicate = ({ kind, earlier, isOfLinkedAccount }: Resemblance, nowMs: number): boolean =>
  kind === 'same_invoice' &&
  !isOfLinkedAccount &&
  earlier.state !== 'rejected' &&
  earlier.decidedAtMs >= nowMs - YEAR_MS;

export function duplicateBreaches(
  { invoice }: Pick<Proposal, 'invoice'>,
  { nowMs, resemblances = [] }: RuleContext,
): RuleBreach[] {
  const first = resemblances.find((each) => isDuplicate(each, nowMs));
  if (!first) return [];
  const message = `Invoice ${quoted(invoice)} is already paid, or being paid, by ${nameOf(first)}. Do not pay it again.`;
  return [{ reason: 'duplicate', message, duplicateOf: idOf(first) }];
}

/** For a proposal that may be a retry under a new key. */
export function repeatBreaches(
  terms: Comparison['terms'],
  { repeats }: Pick<Proposal, 'repeats'>,
  { resemblances = [] }: RuleContext,
): RuleBreach[] {
  const first = resemblances.find(({ kind }) => kind === 'same_amount');
  if (!first) return [];
  const duplicateOf = idOf(first);
  const resetsAt = new Date(
    (first.earlier.payAtMs ?? first.earlier.decidedAtMs) + repeatWindowMsOf(terms),
  ).toISOString();
  const message = [
    `This amount is already paid, or being paid, to this payee by ${nameOf(first)}.`,
    ...(repeats === undefined
      ? []
      : ['repeats names no such payment, or one that has been repeated already.']),
    'If this is the same bill, do not pay it again.',
    duplicateOf
      ? `If it is another, propose it with a new idempotency key and "repeats": "${duplicateOf}".`
      : `If it is another, propose it after ${resetsAt}.`,
  ].join(' ');
  return [{ reason: 'possible_duplicate', message, duplicateOf, resetsAt }];
}

function concernOver(resemblance: ResemblanceForReader): Concern {
  const { kind, earlier, isReadable, rejectionNote, isOfLinkedAccount } = resemblance;
  const [name, duplicateOf] = [nameOf(resemblance), idOf(resemblance)];
  if (earlier.state === 'rejected') {
    const what = kind === 'same_invoice' ? 'this invoice' : 'what may be this bill';
    const note = isReadable && rejectionNote ? ` Their note was ${quoted(rejectionNote)}.` : '';
    return {
      reason: 'rejected_before',
      message: `A person rejected ${what} before, in ${name}.${note}`,
      duplicateOf,
    };
  }
  const shared = {
    same_invoice: `this invoice number${isOfLinkedAccount ? '' : ', over a year ago'}`,
    similar_invoice: 'this invoice number, or nearly',
    same_evidence: 'this evidence and amount',
    same_amount: 'this amount and payee',
  }[kind];
  return {
    reason: 'possible_duplicate',
    message: `It may be a duplicate of ${name}, which had ${shared}${isOfLinkedAccount ? " and went to this payee's other account" : ''}.`,
    duplicateOf,
  };
}

export const ACCOUNT_CHANGE: Concern = {
  reason: 'account_change',
  message:
    "A change of this payee's account was asked for, and this payment would go to the account from before that request.",
};

/** Why a payment that no rule denies must still wait for a person. Each reason is given once. */
export function concernsIn({ resemblances = [], account }: RuleContext): Concern[] {
  const concerns = [...resemblances.map(concernOver), ...(account?.isChanging ? [ACCOUNT_CHANGE] : [])];
  return concerns.filter(({ reason }, at) => concerns.findIndex((each) => each.reason === reason) === at);
}
