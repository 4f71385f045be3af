import type { Concern, Payment, SimilarPayment, TermsInForce, Tier, Trace } from '#contracts';
import { toCents } from '#money';
import { money, withMoney } from './figures.js';
import { reasonName } from './labels.js';
import { reachOf } from './limits.js';

export interface HoldCause {
  readonly title: string;
  readonly text: string;
}

interface Held {
  readonly amount: string;
  readonly currency: string;
  readonly tiers?: readonly Tier[];
  readonly concerns?: readonly Concern[];
  readonly addedAmount?: string;
  readonly invoiceTotal?: string | undefined;
}

export const RESEMBLANCE_NAMES: Readonly<Record<SimilarPayment['kind'], string>> = {
  same_invoice: 'The same invoice',
  similar_invoice: 'A similar invoice',
  same_document: 'The same document',
  same_total: 'A document for the same amount',
  same_evidence: 'The same evidence and amount',
  same_amount: 'The same amount',
};

/** A hold with concerns alone is given one approver above zero, which is no term of its mandate. */
export const tiersOfAmount = ({ tiers = [], concerns = [] }: Pick<Held, 'tiers' | 'concerns'>): Tier[] =>
  tiers.filter(
    ({ above, count, groups }) => concerns.length === 0 || toCents(above) > 0n || count > 1 || groups,
  );

function causeOfTier(tier: Tier, { amount, currency, addedAmount, invoiceTotal }: Held): HoldCause {
  const threshold = money(tier.above, currency);
  if (toCents(amount) > toCents(tier.above))
    return { title: `Above ${threshold}`, text: `The agent may pay at most ${threshold} alone.` };
  if (invoiceTotal && toCents(invoiceTotal) > toCents(tier.above))
    return {
      title: `Its invoice is above ${threshold}`,
      text: `An instalment is judged by its invoice's total of ${money(invoiceTotal, currency)}.`,
    };
  const earlier = addedAmount
    ? `Earlier payments add ${money(addedAmount, currency)}`
    : 'Earlier payments count';
  return {
    title: `Above ${threshold} with earlier payments`,
    text: `The agent may pay at most ${threshold} ${reachOf(tier)}. ${earlier}.`,
  };
}

/** Why a person is asked: each concern, and then the lowest tier that is passed. */
export function causesOf(held: Held): HoldCause[] {
  const [lowest] = tiersOfAmount(held);
  return [
    ...(held.concerns ?? []).map(({ reason, message }) => ({
      title: reasonName(reason),
      text: withMoney(message),
    })),
    ...(lowest ? [causeOfTier(lowest, held)] : []),
  ];
}

export const whyHeld = (payment: Payment): HoldCause[] =>
  causesOf({ ...payment, tiers: payment.approvals?.tiers });

const OF_RUN: HoldCause = {
  title: 'Its run needs a person',
  text: 'A run is approved or rejected as a whole.',
};

export function whyWasHeld({ decision, tiers, run }: Trace): HoldCause[] {
  if (!decision) return [];
  const own = causesOf({
    ...decision,
    ...decision.proposal,
    invoiceTotal: decision.instalment?.total,
    tiers,
  });
  return own.length === 0 && run && decision.verdict === 'HOLD' ? [OF_RUN] : own;
}

/** Such a decision states no fees. It judged a tier without `within` by one payment, and looked for no repeats. */
export const isOfEarlierRules = ({ mandates }: Trace): boolean =>
  mandates[0] !== undefined && mandates[0].budget.fees === undefined;

export const byOnePayment = (tier: Tier): Tier => ({ ...tier, within: tier.within ?? 'PT0S' });

/** The terms that would mean today what these meant under the earlier rules. */
export function underEarlierRules({ approvalAbove, approvals = [], ...terms }: TermsInForce): TermsInForce {
  const tiers = approvalAbove ? [{ above: approvalAbove, count: 1 }, ...approvals] : approvals;
  return { ...terms, approvals: tiers.map(byOnePayment), repeatWindow: 'PT0S' };
}
