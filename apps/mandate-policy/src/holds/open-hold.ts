import type { OutlayEvent, ProposalFacts, Tier } from '#contracts';
import type { NewEvent, Sql } from '#eventing';
import type { Hold } from '#mandate-rules';
import type { GivenApproval, PaymentRow } from '../budgets/payment-row.js';
import { readDecidedPayments, tiersOfHold, type DecidedPayment } from '../payments/payment-view.js';

export interface OpenHold extends Hold {
  readonly row: PaymentRow;
  readonly held: OutlayEvent<'payment.held'>;
  readonly proposal: ProposalFacts;
  readonly tiers: readonly Tier[];
  readonly given: readonly GivenApproval[];
  /** For the events that answer it. */
  readonly place: Pick<NewEvent, 'stream' | 'causedBy' | 'traceparent'>;
}

export function openHoldOf({ row, decision: { event } }: DecidedPayment): OpenHold | undefined {
  if (row.status !== 'held' || event.type !== 'payment.held') return undefined;
  const { proposal, instruction, ap2 } = event.data;
  return {
    row,
    held: event,
    proposal,
    instruction,
    ap2,
    decidedAtMs: Date.parse(event.time),
    tiers: tiersOfHold(row, event),
    given: row.approvals?.given ?? [],
    place: { stream: row.stream, causedBy: event.id, traceparent: event.traceparent },
  };
}

/** Newest first. */
export async function readHolds(
  sql: Sql,
  by: 'id' | 'stream' | 'payee' | 'recipient' | 'ap2_open_id',
  ...values: string[]
): Promise<OpenHold[]> {
  const payments = await readDecidedPayments(sql, by, values, `status = 'held'`);
  return payments
    .flatMap((payment) => openHoldOf(payment) ?? [])
    .sort((a, b) => (a.row.id < b.row.id ? 1 : -1));
}
