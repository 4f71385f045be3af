import type { Ap2Record, Breach, Instruction, Proposal, Rule } from '#contracts';
import { AP2_EXPIRED, AP2_REVOKED, type Ap2Verdict } from './ap2/verdict.js';
import { breachesOf } from './judge.js';
import { windowOf } from './periods.js';
import { payeeIn, type Link, type RuleContext } from './rules.js';
import type { Limited } from './usage.js';

export interface Hold {
  readonly proposal: Omit<Proposal, 'mandateId'>;
  readonly instruction: Instruction;
  readonly decidedAtMs: number;
  readonly ap2?: Ap2Record | undefined;
  readonly isAp2Revoked?: boolean;
}

/** These can pass, so the hold waits. */
const PASSING_REASONS = ['paused', 'frozen', 'not_started', 'suspended', 'pending'];
export const isLasting = ({ reason }: Breach): boolean => !PASSING_REASONS.includes(reason);

/** A rule's own message tells an agent what to do. These are for whoever looks at the hold. */
const CAUSES: Readonly<Record<string, string>> = {
  'mandate revoked': 'Its mandate was revoked.',
  'mandate superseded': 'Its mandate was replaced by an amended one.',
  'mandate paused': 'Its mandate is paused.',
  'mandate frozen': 'All spending is frozen.',
  'mandate ap2_missing': 'Its mandate now requires an AP2 mandate, and it has none.',
  'amount per_payment': "It is over its mandate's new cap for one payment.",
  'amount total': "It does not fit in its mandate's new total.",
  'amount period': "It does not fit in its mandate's new limit.",
  'amount count': "Its mandate's new limit allows fewer payments.",
  'amount budget': 'It does not fit in a shared budget that its mandate now names.',
  'amount duplicate': 'Its invoice is paid, or being paid, by another payment.',
  'payee not_listed': 'Its mandate no longer allows this payee.',
  'payee suspended': 'Its payee is suspended.',
  'payee pending': 'Its payee waits for approval.',
  'payee memo_not_allowed': 'Its mandate no longer allows a memo, and it has one.',
  'payee changed': "Its payee's account has changed since it was proposed.",
  'audience not_listed': 'Its mandate no longer allows this audience.',
  'window not_started': 'Its mandate is not valid yet.',
  'window expired': 'Its mandate has ended.',
  'intent not_listed': 'Its mandate no longer allows this intent.',
  'evidence missing': 'Its mandate now requires evidence, and it has none.',
  'evidence amount_not_found': 'Its mandate now requires evidence that shows the amount.',
  'evidence payee_not_found': 'Its mandate now requires evidence that names the payee.',
};

/** Its chain was judged when it was held, and its share of the open mandate is reserved. */
function ap2Of({ ap2: record, isAp2Revoked }: Hold, nowMs: number): Ap2Verdict | undefined {
  const hasExpired = nowMs > Date.parse(record?.verified?.validUntil ?? '');
  return record && { record, breaches: isAp2Revoked ? [AP2_REVOKED] : hasExpired ? [AP2_EXPIRED] : [] };
}

function objections(
  chain: readonly Link[],
  hold: Hold,
  context: RuleContext,
  rules: readonly Rule[],
): Breach[] {
  const { proposal, instruction } = hold;
  const breaches = breachesOf(chain, proposal, { ...context, ap2: ap2Of(hold, context.nowMs) }, rules);
  const payee = chain[0] && payeeIn(chain[0].terms, proposal.payee, context.listing);
  const isPayable = payee && !('status' in payee && payee.status === 'pending');
  if (isPayable && (payee.account !== instruction.account || payee.rail !== instruction.rail))
    breaches.push({ rule: 'payee', reason: 'changed', message: '' });
  return breaches.map((breach) => ({
    ...breach,
    message: CAUSES[`${breach.rule} ${breach.reason}`] ?? breach.message,
  }));
}

/** What is checked again when a person approves a hold, or something that it rests on changes. Its amount is reserved already. */
export function recheck(chain: readonly Link[], hold: Hold, context: RuleContext): Breach[] {
  return objections(chain, hold, context, ['mandate', 'payee', 'window']);
}

/**
 * A hold under new terms, whose usage must leave the hold out. A limit whose span began after the hold was decided does
 * not count it, so it does not judge it either.
 */
export function judgeAmended(root: Link, hold: Hold, context: RuleContext): Breach[] {
  const counting = <Capped extends Limited>(capped: Capped): Capped => ({
    ...capped,
    limits: capped.limits?.filter(
      (limit) => windowOf(limit, capped.timeZone, context.nowMs).startMs <= hold.decidedAtMs,
    ),
  });
  return objections(
    [{ ...root, terms: counting(root.terms) }],
    hold,
    { ...context, budgets: context.budgets?.map(counting) },
    ['mandate', 'amount', 'payee', 'audience', 'window', 'intent', 'evidence'],
  );
}
