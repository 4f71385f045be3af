import type { OutlayEvent } from '#contracts';
import { faultAt, type FaultList, type Place } from './faults.js';

export const BATCH_EVENTS = [
  'payment.attempt-started',
  'payment.attempt-refused',
  'payment.batch-left',
  'payment.outcome-recorded',
] as const;

interface Membership {
  key: string | undefined;
  isAccepted?: boolean;
  readonly openAttempts: Set<number>;
}

/** PayPal deduplicates a batch and not its items, so a payout keeps its key while an attempt under it may have acted. */
export class BatchAudit {
  /** Only payments that have not ended. */
  private readonly members = new Map<string, Membership>();

  constructor(private readonly faults: FaultList) {}

  add({ type, data }: OutlayEvent<(typeof BATCH_EVENTS)[number]>, place: Place): void {
    const { paymentId } = data;
    const member = this.members.get(paymentId) ?? { key: undefined, openAttempts: new Set<number>() };
    switch (type) {
      case 'payment.attempt-started': {
        if (data.operation !== 'payout') return;
        const key = data.request.requestId;
        if ((member.openAttempts.size > 0 || member.isAccepted) && member.key !== key) {
          const message = `Payment ${paymentId} was sent in a second batch while its first may have been paid.`;
          this.faults.add(faultAt(place, 'unapproved', message));
        }
        return void this.members.set(paymentId, {
          ...member,
          key,
          openAttempts: member.openAttempts.add(data.attempt),
        });
      }
      case 'payment.attempt-refused':
        return void member.openAttempts.delete(data.attempt);
      case 'payment.batch-left':
        // Release 2 wrote this with `maxItems`, and only after refusals. Without it, PayPal's batch was seen to lack the payment.
        if (data.maxItems === undefined && data.senderBatchId === member.key) member.openAttempts.clear();
        return;
      case 'payment.outcome-recorded':
        member.isAccepted ||= data.outcome.status === 'pending';
        if (!['unknown', 'pending'].includes(data.outcome.status)) this.members.delete(paymentId);
    }
  }
}
