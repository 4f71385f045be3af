import type { Ap2Record, Breach, Instruction, Proposal, Rule } from '#contracts';
import { formatAmount } from '#money';
import { AP2_EXPIRED, AP2_REVOKED, type Ap2Verdict } from './ap2/verdict.js';
import { duplicateBreaches } from './bills/duplicates.js';
import type { Link, RuleContext } from './context.js';
import { breachesOf } from './judge.js';
import { windowOf } from './periods.js';
import { payeeIn } from './terms/payees.js';
import type { Limited } from './usage.js';

/** A payment that is reserved and not released: a hold, or a scheduled one. */
export interface Hold {
  readonly proposal: Omit<Proposal, 'mandateId'>;
  readonly instruction: Instruction;
  readonly decidedAtMs: number;
  readonly payAtMs?: number | undefined;
  readonly ap2?: Ap2Record | undefined;
  readonly isAp2Revoked?: boolean;
}

/** These can pass, so the hold waits. */
const PASSING_REASONS = ['paused', 'frozen', 'not_started', 'suspended', 'pending', 'fee'];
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
  'amount no_rate':
    'Its mandate now names a shared budget in another currency, and there is no current rate.',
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
  'evidence no_document': 'Its mandate now requires a document, and it has none.',
  'evidence no_text': 'Its mandate now requires evidence, and its document has no text.',
  'evidence document_not_found': 'Its mandate now requires evidence, and its document was erased.',
  'evidence amount_not_found': 'Its mandate now requires evidence that shows the amount.',
  'evidence payee_not_found': 'Its mandate now requires evidence that names the payee.',
  'evidence invoice_not_found': 'Its mandate now requires evidence that shows its invoice number.',
};

const PAID_MEANWHILE: Breach = {
  rule: 'amount',
  reason: 'duplicate',
  message: 'Its invoice is paid, or being paid, by another payment.',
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
  // Of two holds for one invoice, which earlier releases made, the first to be approved is paid.
  const resemblances = context.resemblances?.filter(({ earlier }) => earlier.state !== 'held');
  const isPaid =
    duplicateBreaches(hold.proposal, { ...context, resemblances, nowMs: hold.decidedAtMs }).length > 0;
  return [
    ...(isPaid ? [PAID_MEANWHILE] : []),
    ...objections(chain, hold, context, ['mandate', 'payee', 'window']),
  ];
}

/** A limit whose span began after the hold was decided, or after its date, does not count it, so it does not judge it either. */
function counting<Capped extends Limited>(capped: Capped, hold: Hold, nowMs: number): Capped {
  const countedAtMs = hold.payAtMs ?? hold.decidedAtMs;
  return {
    ...capped,
    limits: capped.limits?.filter((limit) => windowOf(limit, capped.timeZone, nowMs).startMs <= countedAtMs),
  };
}

function asCounted(chain: readonly Link[], hold: Hold, context: RuleContext): [Link[], RuleContext] {
  const { nowMs, budgets } = context;
  return [
    chain.map((link) => ({ ...link, terms: counting(link.terms, hold, nowMs) })),
    { ...context, budgets: budgets?.map((budget) => counting(budget, hold, nowMs)) },
  ];
}

/** A hold under new terms, whose usage must leave the hold out. */
export function judgeAmended(root: Link, hold: Hold, context: RuleContext): Breach[] {
  const [chain, counted] = asCounted([root], hold, context);
  return objections(chain, hold, counted, [
    'mandate',
    'amount',
    'payee',
    'audience',
    'window',
    'intent',
    'evidence',
  ]);
}

/**
 * An approval that is past its deadline, under the terms in force. The usage must leave it out. Its evidence was judged
 * once, and every later payment was compared with its bill.
 */
export function judgeRenewal(chain: readonly Link[], approval: Hold, context: RuleContext): Breach[] {
  const [links, counted] = asCounted(chain, approval, { ...context, resemblances: undefined });
  return objections(links, approval, counted, ['mandate', 'amount', 'payee', 'audience', 'window', 'intent']);
}

/** For a hold that is yet to reserve its fee. The usage must leave the hold out. */
export function feeBreaches(chain: readonly Link[], hold: Hold, context: RuleContext): Breach[] {
  const [links, counted] = asCounted(chain, hold, context);
  const allowance = formatAmount(context.feeAllowance ?? 0n, hold.instruction.currency);
  return breachesOf(links, hold.proposal, counted, ['amount'])
    .filter(({ remaining }) => remaining !== undefined)
    .map(({ rule, remaining }) => ({
      rule,
      reason: 'fee',
      message: `With an allowance of ${allowance} for PayPal's fee, it does not fit in the ${remaining} that its caps have left.`,
    }));
}
