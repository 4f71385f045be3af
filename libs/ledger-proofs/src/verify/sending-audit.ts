import { hash } from 'node:crypto';
import { isFreed, type Money, type OutcomeStatus, type OutlayEvent } from '#contracts';
import { centsRoundedUp } from '#money';
import { keyOf } from './bill-keys.js';
import type { DecidedPayments } from './decided.js';
import { faultAt, type FaultList, type Place } from './faults.js';

type Sending = OutlayEvent<'payment.attempt-started' | 'payment.outcome-recorded'>;
type Transfer = Money & { readonly account?: string | undefined };

const CLOCK_SKEW_MS = 5 * 60_000;

interface Sent extends Place {
  readonly rootId: string;
  readonly timeMs: number;
  readonly transfer: string;
}

/** A freed payment may be one that the executor never received. Only one that came back must have left. */
export const wasSent = (status: OutcomeStatus): boolean => !isFreed(status) || status === 'returned';

export function digestOf({ amount, currency, account }: Transfer): string {
  const text = JSON.stringify([String(centsRoundedUp(amount)), currency, account]);
  return hash('sha256', text, 'base64').slice(0, 22);
}

/** Checks that whatever the executor sent had an approval of the same amount, currency and account. */
export class SendingAudit {
  /** Topics are not ordered against each other, so an outcome can come before its approval. */
  private readonly awaitingApproval = new Map<string, Sent[]>();

  constructor(
    private readonly faults: FaultList,
    private readonly payments: DecidedPayments,
  ) {}

  addSent({ data, time }: Sending, transfer: Transfer, place: Place): void {
    const { paymentId, rootId } = data;
    const sent = { ...place, rootId, timeMs: Date.parse(time), transfer: digestOf(transfer) };
    const decided = this.payments.get(keyOf(paymentId));
    if (decided?.stage === 'approved') return this.compare(paymentId, sent, decided.transfer);
    const earlier = this.awaitingApproval.get(paymentId) ?? [];
    if (earlier.at(-1)?.transfer !== sent.transfer) this.awaitingApproval.set(paymentId, [...earlier, sent]);
  }

  addApproval(paymentId: string, transfer: string): void {
    for (const sent of this.awaitingApproval.get(paymentId) ?? []) this.compare(paymentId, sent, transfer);
    this.awaitingApproval.delete(paymentId);
  }

  reportUnapproved(paymentId: string, place: Place): void {
    this.awaitingApproval.delete(paymentId);
    this.faults.add(
      faultAt(place, 'unapproved', `Payment ${paymentId} was sent, but no record approves it.`),
    );
  }

  /** Returns the payments whose approval may still be in transit. */
  finish(
    rootTimesMs: ReadonlyMap<string, number>,
    overdueMs: number,
    unaudited: ReadonlySet<string>,
  ): string[] {
    const pending: string[] = [];
    for (const [paymentId, [sent]] of this.awaitingApproval) {
      if (!sent || unaudited.has(sent.rootId)) continue;
      // A mandate's events arrive in order: one written well after the payment shows that none is in transit.
      const isOvertaken = (rootTimesMs.get(sent.rootId) ?? -Infinity) > sent.timeMs + CLOCK_SKEW_MS;
      if (isOvertaken || sent.timeMs < overdueMs || this.payments.get(keyOf(paymentId))?.stage === 'refused')
        this.reportUnapproved(paymentId, sent);
      else pending.push(paymentId);
    }
    return pending;
  }

  private compare(paymentId: string, sent: Sent, approvedTransfer: string): void {
    const message = `Payment ${paymentId} was sent with another amount, currency or payee than was approved.`;
    if (sent.transfer !== approvedTransfer) this.faults.add(faultAt(sent, 'unapproved', message));
  }
}
