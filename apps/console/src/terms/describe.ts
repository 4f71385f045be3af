import type { Payee, Terms, TermsInForce } from '#contracts';
import { exactly, lengthOf, money } from '../text/format.js';
import { describeLimit, describeTier, RAIL_NAMES } from '../text/words.js';

type Described = Record<string, string | undefined>;

const listOf = (names: readonly string[] | undefined): string | undefined => names?.join(', ') || undefined;

/** The terms that have no field in the form. One that is newer than this console is shown as it is written. */
export function otherTermsOf(terms: TermsInForce): Described {
  const {
    name,
    agent,
    currency,
    maxPerPayment,
    maxTotal,
    approvalAbove,
    approvals,
    holdFor,
    payees,
    payeeGroups,
    budgets,
    limits,
    timeZone,
    requireEvidence,
    allowMemos,
    audiences,
    intents,
    validFrom,
    validUntil,
    supersedes,
    nonce,
    payeeIds,
    captures,
    requireAp2,
    ...unknown
  } = terms;
  return {
    ...(requireAp2 && { 'AP2 mandate': `Required, from ${requireAp2.issuers.join(' or ')}` }),
    ...Object.fromEntries(Object.entries(unknown).map(([term, value]) => [term, JSON.stringify(value)])),
  };
}

/** Every term but the listed payees, in words. Lines are separate entries. */
export function describeTerms(terms: TermsInForce): Described {
  const { currency, approvalAbove, approvals = [], holdFor, limits } = terms;
  const tiers = [...(approvalAbove ? [{ above: approvalAbove, count: 1 }] : []), ...approvals];
  return {
    Name: terms.name,
    Agent: terms.agent,
    'Per payment': money(terms.maxPerPayment, currency),
    'In all': money(terms.maxTotal, currency),
    Approval: tiers.map((tier) => describeTier(tier, currency)).join('\n') || 'Never needed',
    'A hold waits': holdFor && lengthOf(holdFor),
    'Payee groups': listOf(terms.payeeGroups),
    'Only these of the directory': listOf(terms.payeeIds),
    'Only these captures': listOf(terms.captures),
    'Shared budgets': listOf(terms.budgets),
    Limits: limits?.map((limit) => describeLimit(limit, currency)).join('\n'),
    'Limits reset in': terms.timeZone ?? (limits?.length ? 'UTC' : undefined),
    Evidence: terms.requireEvidence ? 'Must show the amount and the payee' : 'Optional',
    Memos: terms.allowMemos ? 'May reach the payee' : 'Not allowed',
    Audiences: listOf(terms.audiences) ?? 'None',
    Intents: listOf(terms.intents) ?? 'None',
    'Valid from': exactly(terms.validFrom),
    'Valid until': exactly(terms.validUntil),
    ...otherTermsOf(terms),
  };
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

export function differencesBetween(before: Terms, after: Terms): Difference[] {
  const flat = (terms: Terms): Described => ({
    ...describeTerms(terms),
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
