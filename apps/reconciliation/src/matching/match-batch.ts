import { ACCOUNTABLE_KINDS, type FindingKind } from '#contracts';
import { columnsOf, type NewEvent, type EventStore, type Sql, type Transaction } from '#eventing';
import { sha256Hex } from '#signing';
import type { ReconciliationSettings } from '../settings.js';
import { iso, SECOND_MS } from '../spans.js';
import { readCoverage } from '../store/progress.js';
import { enqueue, type QueueItem } from '../store/queue.js';
import { ORDER_SIDES_MS, type Opening } from './debit-queries.js';
import { findingEvents, findingStream, MATCHING_LOCK } from './finding-events.js';
import { readInFlight, readLinked, type Linked } from './linked-records.js';
import { judge, type Judgement } from './judge.js';
import type { PaymentRecord, CandidateFinding } from './records.js';

export const BATCH_SUBJECTS = 1_000;

/** Items that can be run now. `$1` is the watermark. */
export const DUE = `(awaits IS NULL OR awaits = 'catch_up' AND queued_at <= $1
  OR awaits = 'outcome' AND queued_at < clock_timestamp() - interval '2 seconds')`;

interface OpenFinding {
  readonly id: string;
  readonly kind: FindingKind;
  readonly subject: string;
  readonly paymentId: string | null;
  readonly at: Date;
}

const idOf = ({ kind, subject, variant = '' }: CandidateFinding): string =>
  `fnd-${sha256Hex(`${kind} ${subject} ${variant}`).slice(0, 24)}`;

/**
 * Judges one batch of the queue, brings findings and matches level with the result, and answers how many items it took.
 * Whatever changes a record meanwhile leaves an item of its own.
 */
export async function matchBatch(
  tx: Transaction,
  eventStore: EventStore,
  settings: ReconciliationSettings,
  watermark: Date,
): Promise<number> {
  // Two batches could otherwise write opposite conclusions about one transfer.
  await eventStore.lock(tx, [MATCHING_LOCK]);
  const taken = await tx.query<{ subject: string; isCaughtUp: boolean }>(
    // From both ends, so that a webhook does not wait for a long statement to be judged.
    `DELETE FROM queue WHERE id = ANY(
         ARRAY(SELECT id FROM queue WHERE ${DUE} ORDER BY id LIMIT $2) ||
         ARRAY(SELECT id FROM queue WHERE ${DUE} ORDER BY id DESC LIMIT $2))
       RETURNING subject, queued_at <= $1 AS "isCaughtUp"`,
    [watermark, BATCH_SUBJECTS / 2],
  );
  if (taken.length === 0) return 0;
  // Read before the rows, so that no period counts as covered whose rows were not there to be seen.
  const covered = await readCoverage(tx);
  const linked = await readLinked(
    tx,
    taken.map(({ subject }) => subject),
  );
  const { payments, observations } = linked;
  const inFlight = await readInFlight(tx, observations);
  const stuckAfterMs = settings.stuckAfterSeconds * SECOND_MS;
  const judgement = judge({ payments, observations, inFlight, covered, now: Date.now(), stuckAfterMs });
  await storeMatches(tx, payments, judgement);
  const caughtUp = new Set(taken.flatMap(({ subject, isCaughtUp }) => (isCaughtUp ? subject : [])));
  const { changes, since, openings, items } = await compareFindings(tx, judgement, linked, caughtUp);
  await eventStore.record(tx, changes);
  await eventStore.record(tx, await findingEvents(tx, settings, since, openings));
  await enqueue(tx, items);
  return taken.length;
}

/** A finding opens only for a `caughtUp` subject: one queued before the last moment at which we had caught up. */
async function compareFindings(
  tx: Sql,
  { candidates, undecided }: Judgement,
  linked: Linked,
  caughtUp: Set<string>,
) {
  const wanted = new Map(candidates.map((candidate) => [idOf(candidate), candidate]));
  const open = await tx.query<OpenFinding>(
    'SELECT id, kind, subject, payment_id AS "paymentId", at FROM findings WHERE subject = ANY($1) AND closed_at IS NULL',
    [linked.subjects],
  );
  const unsure = new Set(undecided.map(({ transactionId }) => transactionId));
  const changes = open.flatMap((finding) =>
    unsure.has(finding.subject) ? [] : changeOf(finding, wanted.get(finding.id)),
  );
  for (const { id } of open) wanted.delete(id);
  const items = undecided.map(({ transactionId, at }): QueueItem => ({
    subject: transactionId,
    at: iso(at),
    awaits: 'outcome',
  }));
  const openings: Opening[] = [];
  for (const [id, candidate] of wanted) {
    if (caughtUp.has(candidate.subject)) openings.push({ ...candidate, findingId: id });
    else items.push({ subject: candidate.subject, at: iso(candidate.at), awaits: 'catch_up' });
  }
  const found = [...candidates, ...open.map(({ kind, at }) => ({ kind, at: at.getTime() }))];
  return { changes, since: earliestAffected(found, linked), openings, items };
}

/** The time of the earliest debit without a decision of which the batch may have changed anything. */
function earliestAffected(
  findings: readonly Pick<CandidateFinding, 'kind' | 'at'>[],
  { payments, observations }: Linked,
): number {
  const ownIds = new Set(payments.map(({ transferId }) => transferId));
  const strayCaptures = observations.filter(
    ({ kind, transactionId }) => kind === 'capture' && !ownIds.has(transactionId),
  );
  return [
    ...findings.flatMap(({ kind, at }) => (ACCOUNTABLE_KINDS.includes(kind) ? at : [])),
    ...strayCaptures.map(({ at }) => at - ORDER_SIDES_MS),
  ].reduce((earliest, at) => Math.min(earliest, at), Infinity);
}

function changeOf({ id, paymentId, at }: OpenFinding, candidate: CandidateFinding | undefined): NewEvent[] {
  const stream = findingStream(id);
  const data = { findingId: id, paymentId: paymentId ?? undefined };
  if (!candidate) return [{ type: 'finding.closed', stream, data }];
  if (candidate.at === at.getTime()) return [];
  return [{ type: 'finding.redated', stream, data: { ...data, at: iso(candidate.at) } }];
}

async function storeMatches(
  tx: Sql,
  payments: readonly PaymentRecord[],
  { matches }: Judgement,
): Promise<void> {
  if (payments.length === 0) return;
  await tx.query(
    `WITH unmatched AS (DELETE FROM matches WHERE payment_id = ANY($4))
     INSERT INTO matches (payment_id, transaction_id, is_in_books)
     SELECT * FROM unnest($1::text[], $2::text[], $3::boolean[])
     ON CONFLICT (payment_id) DO UPDATE SET transaction_id = excluded.transaction_id, is_in_books = excluded.is_in_books
     WHERE (matches.transaction_id, matches.is_in_books) <> (excluded.transaction_id, excluded.is_in_books)`,
    [
      ...columnsOf(
        [...matches],
        ([id]) => id,
        ([, transfer]) => transfer.transactionId,
        ([, transfer]) => transfer.isInBooks,
      ),
      payments.map(({ id }) => id).filter((id) => !matches.has(id)),
    ],
  );
}
