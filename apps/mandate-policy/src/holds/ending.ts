import type { Breach, Review, Stopped } from '#contracts';
import type { EventStore, NewEvent, Transaction } from '#eventing';
import type { PaymentRow } from '#spending';
import { lockRoots } from '../state/root-locks.js';
import { POLICY_ACTOR } from '../streams.js';
import { readHolds, type OpenHold } from './open-hold.js';

export const LISTED = 1_000;
export const NOTHING_STOPPED: Stopped = { holds: [], holdCount: 0, tasks: [], taskCount: 0 };

export interface EndedHold {
  readonly hold: OpenHold;
  readonly breaches: Breach[];
}

export function rejectionOf(
  { id, stream, status, run_id: runId }: Pick<PaymentRow, 'id' | 'stream' | 'status' | 'run_id'>,
  review: Review,
  breaches?: Breach[],
): NewEvent {
  const wasScheduled = status === 'scheduled' || undefined;
  const data = { paymentId: id, rootId: stream, review, breaches, wasScheduled, runId: runId ?? undefined };
  return { type: 'payment.rejected', data, stream };
}

/** It is the mandate that says no, whichever person's action showed it. */
export function endingOf({ hold: { row, place }, breaches }: EndedHold): NewEvent {
  return { ...rejectionOf(row, { by: POLICY_ACTOR }, breaches), ...place };
}

type Found = readonly { id: string; stream: string }[];

/** Those of the payments that are still held or scheduled once their roots are locked. */
export async function lockHolds(tx: Transaction, eventStore: EventStore, found: Found): Promise<OpenHold[]> {
  const roots = found.map(({ stream }) => stream);
  await lockRoots(tx, eventStore, roots);
  return readHolds(tx, 'id', ...found.map(({ id }) => id));
}

export async function endHolds(
  tx: Transaction,
  eventStore: EventStore,
  found: Found,
  breach: Breach,
): Promise<void> {
  const holds = await lockHolds(tx, eventStore, found);
  await eventStore.record(
    tx,
    holds.map((hold) => endingOf({ hold, breaches: [breach] })),
  );
}

export function stoppedHolds(ended: readonly EndedHold[]): Pick<Stopped, 'holds' | 'holdCount'> {
  const holds = ended.slice(0, LISTED).map(({ hold: { row, instruction }, breaches }) => ({
    id: row.id,
    amount: instruction.amount,
    currency: instruction.currency,
    payee: instruction.payeeId,
    cause: breaches[0]?.message ?? '',
  }));
  return { holds, holdCount: ended.length };
}
