import type { EventData, OutlayEvent, TraceRun } from '#contracts';
import { ofType, type ChainedEvent } from './records.js';

/** The approvals of its run that cover the item: those from before it was struck out or cancelled. */
export function runApprovalsOfItem(records: readonly ChainedEvent[]): OutlayEvent<'run.approved'>[] {
  const [end] = ofType(records, 'payment.denied', 'payment.rejected', 'payment.hold-expired');
  return ofType(records, 'run.approved').filter(
    ({ streamposition }) => streamposition < (end?.streamposition ?? Infinity),
  );
}

function decisionIn(records: readonly ChainedEvent[]): TraceRun['decision'] {
  const [decided] = ofType(records, 'run.checked', 'run.decided');
  if (!decided) return null;
  const { data, time: at } = decided;
  const { verdict, count, total, refusedCount, tiers, concerns, breaches, shortfalls } = data;
  const causes = [...breaches, ...shortfalls, ...concerns].map(({ message }) => message);
  const itemsHash = 'itemsHash' in data ? data.itemsHash : undefined;
  return { verdict, at, count, total, refusedCount, tiers, causes, itemsHash };
}

function endIn(records: readonly ChainedEvent[]): TraceRun['end'] {
  const [end] = ofType(records, 'run.ended', 'run.completed');
  if (!end) return null;
  const sums = { at: end.time, count: end.data.count, total: end.data.total };
  if (end.type === 'run.completed') return { status: 'completed', ...sums, statuses: end.data.statuses };
  const { status, review, message } = end.data;
  return { status, ...sums, by: review.by, note: review.note, message };
}

/** A run as its own records tell it. `item` is from the decision on the payment that is traced, if one is. */
export function runIn(
  records: readonly ChainedEvent[],
  item: EventData<'payment.held'>['run'],
): TraceRun | undefined {
  const [first] = ofType(records, 'run.opened', 'run.checked');
  if (!first) return undefined;
  const {
    runId: id,
    name,
    agent,
    by,
    mandateId,
    currency,
    itemCount,
    payAt,
    retryOf,
    idempotency,
  } = first.data;
  return {
    id,
    name,
    agent,
    by,
    mandateId,
    currency,
    itemCount,
    payAt,
    retryOf,
    isDryRun: idempotency === undefined,
    createdAt: first.time,
    line: item?.line,
    retries: item?.retries,
    decision: decisionIn(records),
    approvals: ofType(records, 'run.approved').map(({ data, time }) => {
      const { review, count, total, itemsHash, isLast } = data;
      return { by: review.by, note: review.note, at: time, count, total, itemsHash, isLast };
    }),
    end: endIn(records),
  };
}
