import type { Actor, DomainEvent, EventData, Lift, Lifted, StopSubject } from '#contracts';
import type { EventStore, Transaction } from '#eventing';
import { DEPLOYMENT_STREAM } from '../streams.js';
import {
  EFFECT,
  inRun,
  IS_DUE,
  IS_PAUSED,
  narrowed,
  ofRevokedKey,
  STOPPABLE,
  sumOf,
  toSuspendedPayee,
  underMandate,
  underOpenMandate,
  type Scope,
} from '../state/scopes.js';

const IDS_PER_EVENT = 1_000;

type Stop = Omit<EventData<'sending.stopped'>, 'paymentIds'>;
export type ListedCause = Exclude<StopSubject['cause'], 'freeze'>;

/** The stops that name their payments. The freeze covers all, and names none. */
export const STOPS: Readonly<
  Record<ListedCause, Pick<Stop, 'effect' | 'message'> & { readonly scope: (id: string) => Scope }>
> = {
  pause: { effect: 'wait', scope: underMandate, message: 'Its mandate was paused.' },
  revocation: { effect: 'end', scope: underMandate, message: 'Its mandate was revoked.' },
  suspension: { effect: 'end', scope: toSuspendedPayee, message: "Its payee's account was suspended." },
  key_revocation: {
    effect: 'end',
    scope: ofRevokedKey,
    message: 'A key that proposed or approved it was revoked.',
  },
  ap2_revocation: { effect: 'end', scope: underOpenMandate, message: 'Its open AP2 mandate was revoked.' },
  run_stop: { effect: 'end', scope: inRun, message: 'Its run was stopped.' },
};

/**
 * Records an event for each thousand of the scope's payments. The lock of `deployment` guards the table `sending`, so they are
 * listed once it is held. It is the last lock that any transaction takes.
 */
async function recordFor(
  tx: Transaction,
  eventStore: EventStore,
  { where, values }: Scope,
  eventOf: (paymentIds: string[]) => DomainEvent,
): Promise<void> {
  await eventStore.lock(tx, [DEPLOYMENT_STREAM]);
  const [row] = await tx.query<{ ids: string[] | null }>(
    `SELECT json_agg(id ORDER BY id) AS ids FROM payments WHERE ${where}`,
    values,
  );
  const ids = row?.ids ?? [];
  const events = Array.from({ length: Math.ceil(ids.length / IDS_PER_EVENT) }, (_, nth) => ({
    ...eventOf(ids.slice(nth * IDS_PER_EVENT, (nth + 1) * IDS_PER_EVENT)),
    stream: DEPLOYMENT_STREAM,
  }));
  await eventStore.record(tx, events);
}

/** Those that a stop with this effect would change. */
export const changedBy = (effect: Stop['effect']): string =>
  `${STOPPABLE} AND ${EFFECT} NOT IN ('end', '${effect}')`;

export function stopScope(tx: Transaction, eventStore: EventStore, scope: Scope, stop: Stop): Promise<void> {
  return recordFor(tx, eventStore, narrowed(scope, changedBy(stop.effect)), (paymentIds) => ({
    type: 'sending.stopped',
    data: { ...stop, paymentIds },
  }));
}

/** Call it once the stop itself is recorded, under the lock that keeps out new approvals in its scope. */
export function stopPayments(
  tx: Transaction,
  eventStore: EventStore,
  cause: ListedCause,
  subject: string,
  by: Actor,
): Promise<void> {
  const { scope, ...stop } = STOPS[cause];
  return stopScope(tx, eventStore, scope(subject), { ...stop, cause, subject, by });
}

export const nothingLifted = (waiting: Lift = 'release'): Lifted => ({
  waiting,
  count: 0,
  totals: [],
  unknownCount: 0,
});

/** For a mandate, call it once that is resumed. For the freeze, before it is lifted: the executor must not run ahead of these. */
export async function liftPayments(
  tx: Transaction,
  eventStore: EventStore,
  { scope, mandateId, budgetId }: { scope: Scope; mandateId?: string; budgetId?: string },
  waiting: Lift = 'release',
  by: Actor,
): Promise<Lifted> {
  await eventStore.lock(tx, [DEPLOYMENT_STREAM]);
  const isFree = `${STOPPABLE} AND ${EFFECT} <> 'end' AND NOT ${IS_PAUSED}`;
  const lifted = narrowed(scope, waiting === 'drop' ? changedBy('end') : isFree);
  const [sum, unknown] = await Promise.all([
    sumOf(
      tx,
      narrowed(
        scope,
        waiting === 'drop'
          ? `(${changedBy('end')} AND status <> 'unknown' OR ${IS_DUE})`
          : `(${isFree} OR ${IS_DUE} AND NOT ${IS_PAUSED})`,
      ),
    ),
    sumOf(tx, narrowed(lifted, `status = 'unknown'`)),
  ]);
  if (waiting === 'drop' && (await sumOf(tx, narrowed(scope, IS_DUE))).count > 0)
    await eventStore.record(tx, [
      { type: 'schedule.dropped', stream: DEPLOYMENT_STREAM, data: { budgetId, by } },
    ]);
  const message = `It was dropped when ${mandateId ? 'its mandate was resumed' : 'the freeze was lifted'}.`;
  await recordFor(tx, eventStore, lifted, (paymentIds) =>
    waiting === 'drop'
      ? {
          type: 'sending.stopped',
          data: { paymentIds, effect: 'end', cause: 'drop', subject: mandateId, message, by },
        }
      : { type: 'sending.released', data: { paymentIds, by } },
  );
  return { waiting, ...sum, unknownCount: unknown.count };
}
