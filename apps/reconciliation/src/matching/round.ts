import { columnsOf, type Draft, type Journal, type Sql, type Transaction } from '#eventing';
import { sha256Hex } from '#signing';
import type { ReconciliationSettings } from '../settings.js';
import { iso, SECOND_MS } from '../spans.js';
import { readCoverage, readGoLive } from '../store/progress.js';
import { enqueue, type Errand } from '../store/queue.js';
import { readInFlight, readLinked } from './dossiers.js';
import { judge, type Judgement } from './judge.js';
import type { Registered, Suspicion } from './records.js';

export const ROUND_SUBJECTS = 1_000;

/** Errands that can be run now. `$1` is the horizon. */
export const DUE = `(awaits IS NULL OR awaits = 'catch_up' AND queued_at <= $1
  OR awaits = 'outcome' AND queued_at < clock_timestamp() - interval '2 seconds')`;

interface Standing {
  readonly id: string;
  readonly subject: string;
  readonly paymentId: string | null;
  readonly at: Date;
}

export const findingStream = (findingId: string): string => `finding:${findingId}`;

const idOf = ({ kind, subject, variant = '' }: Suspicion): string =>
  `fnd-${sha256Hex(`${kind} ${subject} ${variant}`).slice(0, 24)}`;

/** Judges one batch of the queue, and brings findings and matches level with the result. */
export class Round {
  constructor(
    private readonly tx: Transaction,
    private readonly journal: Journal,
    private readonly settings: ReconciliationSettings,
    private readonly horizon: Date,
  ) {}

  /** Answers how many errands it took. Whatever changes a record meanwhile leaves an errand of its own. */
  async run(): Promise<number> {
    const { tx } = this;
    // Two rounds could otherwise write opposite conclusions about one transfer. Nothing else takes this lock.
    await this.journal.lock(tx, ['matching']);
    const taken = await tx.query<{ subject: string; isRipe: boolean }>(
      // From both ends, so that a webhook does not wait for a long statement to be judged.
      `DELETE FROM queue WHERE id = ANY(
         ARRAY(SELECT id FROM queue WHERE ${DUE} ORDER BY id LIMIT $2) ||
         ARRAY(SELECT id FROM queue WHERE ${DUE} ORDER BY id DESC LIMIT $2))
       RETURNING subject, queued_at <= $1 AS "isRipe"`,
      [this.horizon, ROUND_SUBJECTS / 2],
    );
    if (taken.length === 0) return 0;
    // Read before the rows, so that no period counts as covered whose rows were not there to be seen.
    const covered = await readCoverage(tx);
    const { subjects, payments, sightings } = await readLinked(
      tx,
      taken.map(({ subject }) => subject),
    );
    const inFlight = await readInFlight(tx, sightings);
    const stuckAfterMs = this.settings.stuckAfterSeconds * SECOND_MS;
    const judgement = judge({ payments, sightings, inFlight, covered, now: Date.now(), stuckAfterMs });
    await storeMatches(tx, payments, judgement);
    await this.record(
      judgement,
      subjects,
      new Set(taken.flatMap(({ subject, isRipe }) => (isRipe ? subject : []))),
    );
    return taken.length;
  }

  /** A finding opens only for a `ripe` subject: one queued before the last moment at which we had caught up. */
  private async record(
    { suspicions, undecided }: Judgement,
    subjects: string[],
    ripe: Set<string>,
  ): Promise<void> {
    const { tx } = this;
    const wanted = new Map(suspicions.map((suspicion) => [idOf(suspicion), suspicion]));
    const standing = await tx.query<Standing>(
      'SELECT id, subject, payment_id AS "paymentId", at FROM findings WHERE subject = ANY($1) AND closed_at IS NULL',
      [subjects],
    );
    const unsure = new Set(undecided.map(({ transactionId }) => transactionId));
    const drafts = standing.flatMap((finding) =>
      unsure.has(finding.subject) ? [] : changeOf(finding, wanted.get(finding.id)),
    );
    for (const { id } of standing) wanted.delete(id);
    const errands = undecided.map(({ transactionId, at }): Errand => ({
      subject: transactionId,
      at: iso(at),
      awaits: 'outcome',
    }));
    const goLive = wanted.size > 0 ? await readGoLive(tx, this.settings) : 0;
    for (const [id, suspicion] of wanted) {
      if (ripe.has(suspicion.subject)) drafts.push(this.opening(id, suspicion, goLive));
      else errands.push({ subject: suspicion.subject, at: iso(suspicion.at), awaits: 'catch_up' });
    }
    await this.journal.record(tx, drafts);
    await enqueue(tx, errands);
  }

  private opening(findingId: string, suspicion: Suspicion, goLive: number): Draft {
    const { kind, subject, paymentId, reference, at, amount, currency, message } = suspicion;
    const freeze = this.settings.freezes && kind === 'out_of_register' && at >= goLive;
    const references = reference === undefined ? [] : [reference];
    return {
      type: 'outlay.finding.opened.v1',
      stream: findingStream(findingId),
      data: {
        findingId,
        kind,
        message,
        paymentId,
        freeze,
        subject,
        references,
        at: iso(at),
        amount,
        currency,
      },
    };
  }
}

function changeOf({ id, paymentId, at }: Standing, suspicion: Suspicion | undefined): Draft[] {
  const stream = findingStream(id);
  const data = { findingId: id, paymentId: paymentId ?? undefined };
  if (!suspicion) return [{ type: 'outlay.finding.closed.v1', stream, data }];
  if (suspicion.at === at.getTime()) return [];
  return [{ type: 'outlay.finding.redated.v1', stream, data: { ...data, at: iso(suspicion.at) } }];
}

async function storeMatches(tx: Sql, payments: readonly Registered[], { matches }: Judgement): Promise<void> {
  if (payments.length === 0) return;
  await tx.query(
    `WITH unmatched AS (DELETE FROM matches WHERE payment_id = ANY($4))
     INSERT INTO matches SELECT * FROM unnest($1::text[], $2::text[], $3::boolean[])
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
