import { isUnreleased, type OutlayEvent, type ProposalFacts, type Tier } from '#contracts';
import { readValues, type NewEvent, type Sql } from '#eventing';
import { payAtMsOf, type GivenApproval, type Hold, type PaymentRow } from '#spending';
import { readDecidedPayments, tiersOfHold, type DecidedPayment } from '../payments/payment-view.js';
import { UNRELEASED_STATUSES } from '../state/payment-rows.js';

/** A held or a scheduled payment. Either may yet be ended here, since the executor has not heard of it. */
export interface OpenHold extends Hold {
  readonly row: PaymentRow;
  readonly held: OutlayEvent<'payment.held' | 'payment.scheduled'>;
  readonly proposal: ProposalFacts;
  readonly tiers: readonly Tier[];
  readonly given: readonly GivenApproval[];
  /** For the events that answer it. */
  readonly place: Pick<NewEvent, 'stream' | 'causedBy' | 'traceparent'>;
}

export function openHoldOf({ row, decision: { event } }: DecidedPayment): OpenHold | undefined {
  if (!isUnreleased(row.status) || (event.type !== 'payment.held' && event.type !== 'payment.scheduled'))
    return undefined;
  const { proposal, instruction, ap2, payAt } = event.data;
  return {
    row,
    held: event,
    // The instant that was reserved for, whatever the mandate's zone has become.
    proposal: { ...proposal, payAt },
    instruction,
    ap2,
    decidedAtMs: Date.parse(event.time),
    payAtMs: payAtMsOf(row),
    tiers: event.type === 'payment.held' ? tiersOfHold(row, event) : [],
    given: row.approvals?.given ?? [],
    place: { stream: row.stream, causedBy: event.id, traceparent: event.traceparent },
  };
}

type HoldsBy = 'id' | 'stream' | 'payee' | 'recipient' | 'ap2_open_id';

const HOLDS_AT_ONCE = 200;

async function readByIds(sql: Sql, ids: readonly string[]): Promise<OpenHold[]> {
  const payments = await readDecidedPayments(sql, 'id', ids);
  return payments
    .flatMap((payment) => openHoldOf(payment) ?? [])
    .sort((a, b) => (a.row.id < b.row.id ? 1 : -1));
}

/** Newest first, and a few at a time, so that a transaction can be short and the thread is soon free again. */
export async function* holdsInBatches(
  sql: Sql,
  by: HoldsBy,
  values: readonly string[],
): AsyncGenerator<OpenHold[]> {
  // What concerns a whole mandate ends its runs as wholes, which may be too large for one transaction.
  const ofRuns = by === 'stream' ? 'AND run_id IS NULL' : '';
  const ids = await readValues(
    sql,
    `SELECT id FROM payments WHERE ${by} = ANY($1) AND status IN ${UNRELEASED_STATUSES} ${ofRuns} ORDER BY id DESC`,
    [values],
  );
  while (ids.length > 0) yield readByIds(sql, ids.splice(0, HOLDS_AT_ONCE));
}

/** Newest first. */
export async function readHolds(sql: Sql, by: HoldsBy, ...values: string[]): Promise<OpenHold[]> {
  const holds: OpenHold[] = [];
  for await (const batch of holdsInBatches(sql, by, values)) holds.push(...batch);
  return holds;
}
