import type { EventData, Limit, TaskTerms, Terms } from '#contracts';
import { describePeriod } from '#spending';
import { centsRoundedUp, formatAmount, type Cents } from '#money';
import { recipientOf, type Recipient } from './bill-keys.js';
import { isPast, type Use } from './period-meter.js';

export type Reservation = EventData<'payment.held' | 'payment.scheduled' | 'payment.approved'>;
export type Caps = Pick<
  TaskTerms,
  'maxPerPayment' | 'maxTotal' | 'limits' | 'approvalAbove' | 'approvals' | 'captures'
> &
  Pick<Terms, 'timeZone'>;

export function capsOf(terms: Caps): Caps {
  const { maxPerPayment, maxTotal, limits, timeZone, approvalAbove, approvals, captures } = terms;
  return { maxPerPayment, maxTotal, limits, timeZone, approvalAbove, approvals, captures };
}

export const isOver = (amount: Cents, cap: string | undefined): boolean =>
  cap !== undefined && amount > centsRoundedUp(cap);

/** A decision states a budget's fees if it was made under the rules on fees, bills and split payments. */
export const isCurrent = ({ standings }: Reservation): boolean => standings[0]?.budget.fees !== undefined;

/** Its date, or 0 if it counts at its decision. A date that has passed must not move it into an earlier period. */
export function dueMsOf({ payAt }: Reservation, timeMs: number): number {
  const dueMs = payAt === undefined ? 0 : Date.parse(payAt);
  return dueMs > timeMs ? dueMs : 0;
}

/** Of its invoice, or 0. */
export function totalOf({ instalment, proposal }: Reservation): Cents {
  const [recorded = 0n, stated = 0n] = [instalment?.total, proposal.invoiceTotal].map((each) =>
    centsRoundedUp(each ?? '0'),
  );
  return recorded > stated ? recorded : stated;
}

export const allowanceOf = ({ feeAllowance = '0' }: Reservation): Cents => centsRoundedUp(feeAllowance);

/**
 * What a limit counts a payment under: first as every release did, and then by its account, as the current rules do too.
 * None for a limit per capture, where the payment is no refund.
 */
export function scopesOf(per: Limit['per'], instruction: Recipient): string[] {
  const { payeeId, captureId, rail } = instruction;
  if (per === undefined) return [''];
  if (per === 'capture') return captureId === undefined ? [] : [captureId];
  return [`payee ${payeeId}`, ...(rail === 'refund' ? [] : [recipientOf(instruction)])];
}

/** The recount misses payments from before an amendment added a limit, so the stated usage is checked as well. */
export function capBreaches(
  { mandateId, caps, used }: { mandateId: string; caps: Caps; used: Use },
  reservation: Reservation,
  usesUnder: (limit: Limit) => Use[],
): string[] {
  const { instruction, standings } = reservation;
  const withFees = ({ cents, fees }: Use): Cents => (isCurrent(reservation) ? cents + fees : cents);
  const amount = centsRoundedUp(instruction.amount);
  const cost = amount + allowanceOf(reservation);
  const total = withFees(used) + cost;
  const breaches: string[] = [];
  if (isOver(amount, caps.maxPerPayment))
    breaches.push(`passes the cap of ${caps.maxPerPayment} per payment of ${mandateId}`);
  if (isOver(total, caps.maxTotal))
    breaches.push(
      `takes ${mandateId} to ${formatAmount(total, instruction.currency)}${total > used.cents + amount ? ' with fees' : ''}, past its total of ${caps.maxTotal}`,
    );
  if (instruction.captureId !== undefined && caps.captures?.includes(instruction.captureId) === false)
    breaches.push(`refunds a capture that ${mandateId} does not list`);
  const statedUsage = standings.find((standing) => standing.mandateId === mandateId)?.limitUsage;
  for (const limit of caps.limits ?? []) {
    const counts = usesUnder(limit).map((use) => ({ cents: withFees(use), count: use.count }));
    const stated = statedUsage?.find(
      ({ period, rolling, per }) => period === limit.period && rolling === limit.rolling && per === limit.per,
    );
    if (stated && counts.length > 0)
      counts.push({ cents: centsRoundedUp(stated.usedAmount), count: stated.usedCount });
    if (counts.some((each) => isPast(limit, each, cost)))
      breaches.push(`passes the limit ${describePeriod(limit)} of ${mandateId}`);
  }
  return breaches;
}
