import type { Answered, Evidence, LedgerEvent } from './evidence.js';
import { groupBy } from './group-by.js';

// The checker imports nothing of Outlay's, so that one mistake cannot sit on both sides.

export interface Violation {
  /** A promise's number, or that work was left unfinished. */
  readonly broken: number | 'unfinished';
  readonly detail: string;
}

/** Spelled out, so that the checker does not share the product's definition. */
const FREED = ['rejected', 'failed', 'expired', 'returned'];
export const FINAL_STATUSES: readonly string[] = ['denied', 'paid', ...FREED];
const DECISION = /^outlay\.payment\.(approved|scheduled|held|denied)\.v\d+$/;

export const centsOf = (amount: string): number => Number(amount.replace('.', ''));

/** What follows a person's approval is no decision, and nor is the release of a payment that waited for its date or its run. */
export function isDecision({ type, data }: LedgerEvent): boolean {
  const isRelease = type.startsWith('outlay.payment.approved.') && (data.payAt ?? data.run) !== undefined;
  return DECISION.test(type) && !data.review && !isRelease;
}

export function freesBudget({ type, data }: LedgerEvent): boolean {
  if (type.startsWith('outlay.payment.booked.')) return FREED.includes(data.outcome?.status ?? '');
  return type.startsWith('outlay.payment.rejected.') || type.startsWith('outlay.payment.hold-expired.');
}

/** The evidence of one run, by payment, and what has been found in it. */
export class Checks {
  readonly violations: Violation[] = [];
  protected readonly payments: Answered[];
  protected readonly eventsOf: (paymentId: string) => LedgerEvent[];
  protected readonly transfersOf: (paymentId: string) => Evidence['transfers'];

  constructor(protected readonly evidence: Evidence) {
    this.payments = [...new Map(evidence.answers.map((answer) => [answer.id, answer])).values()];
    this.eventsOf = groupBy(evidence.events, ({ data }) => data.paymentId);
    this.transfersOf = groupBy(evidence.transfers, ({ reference }) => reference);
  }

  protected isOpen(paymentId: string): boolean {
    return !FINAL_STATUSES.includes(this.evidence.statuses[paymentId] ?? '');
  }

  protected require(holds: boolean, broken: Violation['broken'], detail: string): void {
    if (!holds) this.violations.push({ broken, detail });
  }
}
