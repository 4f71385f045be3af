import type { Payee, Terms, TermsInForce } from '#contracts';
import { isNoTime, lengthOf, money } from './figures.js';
import { RAIL_NAMES } from './labels.js';
import { describeLimit, describeTier } from './limits.js';

type Described = Record<string, string | undefined>;
/** The console shows an instant in the browser's zone, and the command as the API gives it. */
type SpellInstant = (instant: string) => string;
type Worded = Exclude<keyof TermsInForce, 'payees' | 'currency' | 'approvalAbove' | 'supersedes' | 'nonce'>;

const listOf = (names: readonly string[] | undefined): string | undefined => names?.join(', ') || undefined;

export const EVIDENCE_REQUIRED = 'Must show the amount, the payee and any invoice number';

export const describeAp2Term = ({ requireAp2 }: Terms): string | undefined =>
  requireAp2 && `Required, from ${requireAp2.issuers.join(' or ')}`;

const describeRepeats = ({ repeatWindow = 'PT1H' }: Terms): string =>
  isNoTime(repeatWindow)
    ? 'Paid, unless the invoice is the same'
    : `Refused within ${lengthOf(repeatWindow)}, unless both have invoices or the agent confirms it`;

/** Every term but the listed payees, by its label. Lines are separate entries. */
export function describeTerms(terms: TermsInForce, spell: SpellInstant = String): Described {
  const { currency, approvalAbove, approvals = [], holdFor, limits } = terms;
  const tiers = [...(approvalAbove ? [{ above: approvalAbove, count: 1 }] : []), ...approvals];
  // A new term does not compile until it has words here.
  const worded: Record<Worded, [label: string, text: string | undefined]> = {
    name: ['Name', terms.name],
    agent: ['Agent', terms.agent],
    maxPerPayment: ['Per payment', money(terms.maxPerPayment, currency)],
    maxTotal: ['In all', money(terms.maxTotal, currency)],
    approvals: ['Approval', tiers.map((tier) => describeTier(tier, currency)).join('\n') || 'Never needed'],
    holdFor: ['A hold waits', holdFor && lengthOf(holdFor)],
    repeatWindow: ['The same amount again', describeRepeats(terms)],
    payeeGroups: ['Payee groups', listOf(terms.payeeGroups)],
    payeeIds: ['Only these of the directory', listOf(terms.payeeIds)],
    captures: ['Only these captures', listOf(terms.captures)],
    budgets: ['Shared budgets', listOf(terms.budgets)],
    limits: ['Limits', limits?.map((limit) => describeLimit(limit, currency)).join('\n')],
    timeZone: ['Limits reset in', terms.timeZone ?? (limits?.length ? 'UTC' : undefined)],
    requireEvidence: ['Evidence', terms.requireEvidence ? EVIDENCE_REQUIRED : 'Optional'],
    allowMemos: ['Memos', terms.allowMemos ? 'May reach the payee' : 'Not allowed'],
    audiences: ['Audiences', listOf(terms.audiences) ?? 'None'],
    intents: ['Intents', listOf(terms.intents) ?? 'None'],
    validFrom: ['Valid from', spell(terms.validFrom)],
    validUntil: ['Valid until', spell(terms.validUntil)],
    requireAp2: ['AP2 mandate', describeAp2Term(terms)],
  };
  return Object.fromEntries(Object.values(worded));
}

export function destinationOf({ rail, account, anyCapture, captures = [] }: Payee): string {
  if (rail !== 'refund') return account ?? '';
  const payer = anyCapture ? 'The payer of any capture' : `The payers of ${captures.join(', ')}`;
  return account ? `${payer} (${account} is not checked)` : payer;
}

export interface Difference {
  readonly term: string;
  readonly before?: string;
  readonly after?: string;
}

export function differencesBetween(before: Terms, after: Terms, spell?: SpellInstant): Difference[] {
  const flat = (terms: Terms): Described => ({
    ...describeTerms(terms, spell),
    ...Object.fromEntries(
      terms.payees.map((payee) => [
        `The payee ${payee.id}`,
        `${payee.name}\n${RAIL_NAMES[payee.rail]}: ${destinationOf(payee)}`,
      ]),
    ),
  });
  const [old, current] = [flat(before), flat(after)];
  return Object.keys({ ...old, ...current })
    .map((term) => ({ term, before: old[term] || undefined, after: current[term] || undefined }))
    .filter((each) => each.before !== each.after);
}
