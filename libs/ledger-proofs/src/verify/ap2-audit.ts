import { isFreed, type OutcomeStatus, type Terms } from '#contracts';
import { centsRoundedUp, type Cents } from '#money';
import type { Reservation } from './caps.js';
import { CompactMap } from './compact-map.js';
import { faultAt, type FaultList, type Place } from './faults.js';

type Verified = NonNullable<NonNullable<Reservation['ap2']>['verified']>;

/** A revocation and a decision are timed by different replicas. */
const CLOCK_SKEW_MS = 5 * 60_000;

/** Whether a decision, or a hold's approval, has the AP2 mandate that its terms ask for; as phrases. */
export function ap2Breaches({ ap2 }: Reservation, required: Terms['requireAp2']): string[] {
  const issuer = ap2?.error === undefined ? ap2?.verified?.issuer : undefined;
  return !required || required.issuers.includes(issuer ?? '')
    ? []
    : ['has no AP2 mandate from an issuer that its terms name'];
}

/**
 * Recounts open mandates against the bounds that their decisions state; the chains themselves are not in the ledger. Like a
 * shared budget's, their payments lie in several streams, so only those that were paid and never freed are counted.
 */
export class Ap2Audit {
  private readonly closedBy = new CompactMap();
  private readonly open = new Map<string, Place & Verified & { cents: Cents }>();
  private readonly paid = new Map<string, { cents: Cents; count: number }>();
  private readonly newest = new Map<string, Place & { paymentId: string; timeMs: number }>();
  private readonly revokedAtMs = new Map<string, number>();

  constructor(private readonly faults: FaultList) {}

  /** Takes each decision that reserves, and each hold's approval. Gives what it breaches, as phrases. */
  reserve({ paymentId, instruction, ap2 }: Reservation, timeMs: number, place: Place): string[] {
    if (!ap2?.verified) return [];
    const { openMandateId, closedMandateId, validUntil } = ap2.verified;
    const holder = this.closedBy.get(closedMandateId) ?? paymentId;
    this.closedBy.set(closedMandateId, holder);
    this.open.set(paymentId, { ...place, ...ap2.verified, cents: centsRoundedUp(instruction.amount) });
    if (timeMs > (this.newest.get(openMandateId)?.timeMs ?? 0))
      this.newest.set(openMandateId, { ...place, paymentId, timeMs });
    return [
      ...(holder === paymentId ? [] : [`uses the closed AP2 mandate of ${holder}`]),
      ...(timeMs > Date.parse(validUntil ?? '') + CLOCK_SKEW_MS
        ? ['uses an AP2 mandate that had expired']
        : []),
    ];
  }

  revoke(openMandateId: string, timeMs: number): void {
    this.revokedAtMs.set(openMandateId, timeMs);
  }

  settle(paymentId: string, status: OutcomeStatus | 'rejected'): void {
    const payment = this.open.get(paymentId);
    if (!payment || !(status === 'paid' || isFreed(status))) return;
    this.open.delete(paymentId);
    if (status !== 'paid') return;
    const { openMandateId, budget, maxOccurrences = Infinity } = payment;
    // One signed token can hold several open mandates, which share its id and may differ in their bounds.
    const key = `${openMandateId} ${budget} ${maxOccurrences}`;
    const before = this.paid.get(key) ?? { cents: 0n, count: 0 };
    const after = { cents: before.cents + payment.cents, count: before.count + 1 };
    this.paid.set(key, after);
    if (after.count > maxOccurrences || (budget !== undefined && after.cents > centsRoundedUp(budget)))
      this.accuse(
        payment,
        paymentId,
        `passes the budget or the occurrences of the open AP2 mandate ${openMandateId}`,
      );
  }

  finish(): void {
    for (const [id, revokedAtMs] of this.revokedAtMs) {
      const newest = this.newest.get(id);
      if (newest && newest.timeMs > revokedAtMs + CLOCK_SKEW_MS)
        this.accuse(newest, newest.paymentId, `uses the open AP2 mandate ${id}, which had been revoked`);
    }
  }

  private accuse(place: Place, paymentId: string, breach: string): void {
    this.faults.add(faultAt(place, 'cap', `The decision on payment ${paymentId} ${breach}.`));
  }
}
