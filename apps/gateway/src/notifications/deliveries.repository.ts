import { createHash } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import type { Delivery, NotificationFormat, Page } from '#contracts';
import { ASSERT_FIT, countOf, Database, type Sql } from '#eventing';
import { Metrics, Paging, Problem, type PageQuery } from '#service';
import type { Notice } from './notice.js';

/** Older deliveries are deleted and older events ignored, so a rewind cannot bring a deleted one back. */
const KEPT = `interval '7 days'`;
const RETRIED_FOR = `interval '3 days'`;
/** Longer than an attempt can take. If its replica dies, another tries after this. */
const CLAIMED_FOR = `interval '15 seconds'`;
const LONGEST_PAUSE_SECONDS = 900;
const CLAIMED_PER_RECEIVER = 8;
const PRUNED_AT_ONCE = 5_000;
/** A removal deletes the receiver's deliveries, but not one that is queued at that moment. That one is never sent. */
const HAS_RECEIVER = 'receiver_id IN (SELECT id FROM receivers)';

export interface Queued {
  readonly receiverId: string;
  readonly subject: string;
  readonly occurredAt: string;
  readonly notice: Notice;
}

export interface Claimed {
  readonly id: string;
  readonly receiverId: string;
  readonly notice: Notice;
  readonly occurredAt: Date;
  readonly attempts: number;
  readonly format: NotificationFormat;
  /** Null if the receiver came back from its event, which holds no secrets. */
  readonly url: string | null;
  readonly secret: string | null;
}

interface Row extends Pick<Delivery, 'id' | 'receiverId' | 'status' | 'attempts' | 'lastFailure'> {
  readonly notice: Notice;
  readonly occurredAt: Date;
  readonly nextAttemptAt: Date | null;
}

const RETURNED = `id, receiver_id AS "receiverId", notice, status, attempts, last_failure AS "lastFailure",
  occurred_at AS "occurredAt", next_attempt_at AS "nextAttemptAt"`;

const viewOf = ({ notice, occurredAt, nextAttemptAt, ...delivery }: Row): Delivery => ({
  ...delivery,
  type: notice.type,
  title: notice.title,
  occurredAt: occurredAt.toISOString(),
  nextAttemptAt: nextAttemptAt?.toISOString() ?? null,
});

const idOf = ({ receiverId, subject }: Queued): string =>
  `msg_${createHash('sha256').update(`${receiverId} ${subject}`).digest('hex').slice(0, 32)}`;

/** The durable queue of notifications, which is also their log. */
@Injectable()
export class DeliveriesRepository {
  constructor(
    private readonly database: Database,
    metrics: Metrics,
  ) {
    metrics.gauge('outlay_notifications_pending', 'Notifications that have not been delivered yet.', () =>
      countOf(database, `deliveries WHERE status = 'pending' AND ${HAS_RECEIVER}`),
    );
  }

  /** Answers with those that are new. */
  async add(sql: Sql, queued: readonly Queued[]): Promise<Delivery[]> {
    const rows = await sql.query<Row>(
      `INSERT INTO deliveries (id, receiver_id, notice, occurred_at)
       SELECT id, "receiverId", notice, "occurredAt"
       FROM json_to_recordset($1::text::json) AS queued (id text, "receiverId" text, notice json, "occurredAt" timestamptz)
       WHERE "occurredAt" > now() - ${KEPT} ON CONFLICT DO NOTHING RETURNING ${RETURNED}`,
      [JSON.stringify(queued.map((each) => ({ ...each, id: idOf(each) })))],
    );
    return rows.map(viewOf);
  }

  /** A few for each receiver, so that the backlog of one starves no other. */
  claimDue(busyReceiverIds: readonly string[]): Promise<Claimed[]> {
    return this.database.query<Claimed>(
      `WITH due AS MATERIALIZED (
         SELECT next.id, format, url, secret
         FROM receivers LEFT JOIN receiver_secrets USING (id), LATERAL (
           SELECT id FROM deliveries WHERE receiver_id = receivers.id AND status = 'pending' AND next_attempt_at <= now()
           ORDER BY next_attempt_at LIMIT ${CLAIMED_PER_RECEIVER} FOR UPDATE SKIP LOCKED
         ) AS next
         WHERE receivers.id <> ALL($1::text[]) AND ${ASSERT_FIT}
       ), claimed AS (
         UPDATE deliveries SET attempts = attempts + 1, next_attempt_at = now() + ${CLAIMED_FOR}
         FROM due WHERE deliveries.id = due.id
         RETURNING due.*, receiver_id AS "receiverId", notice, occurred_at AS "occurredAt", attempts
       ) SELECT * FROM claimed`,
      [busyReceiverIds],
    );
  }

  async markDelivered({ id }: Claimed): Promise<void> {
    await this.database.query(
      `UPDATE deliveries SET status = 'delivered', next_attempt_at = NULL WHERE id = $1`,
      [id],
    );
  }

  async markFailed({ id, attempts }: Claimed, failure: string): Promise<void> {
    await this.database.query(
      `UPDATE deliveries SET last_failure = $2,
         status = CASE WHEN occurred_at > now() - ${RETRIED_FOR} THEN 'pending' ELSE 'abandoned' END,
         next_attempt_at = CASE WHEN occurred_at > now() - ${RETRIED_FOR} THEN now() + $3 * interval '1 second' END
       WHERE id = $1 AND status = 'pending'`,
      [id, failure, Math.min(2 ** attempts, LONGEST_PAUSE_SECONDS)],
    );
  }

  /** Newest first. */
  async list({
    receiverId,
    status,
    ...query
  }: PageQuery & { receiverId?: string; status?: string }): Promise<Page<Delivery>> {
    const paging = new Paging(query, /^msg_[\da-f]+$/);
    const { after } = paging;
    const rows = await this.database.query<Row>(
      `SELECT ${RETURNED} FROM deliveries WHERE ${HAS_RECEIVER}
         AND ($1::text IS NULL OR receiver_id = $1) AND ($2::text IS NULL OR status = $2)
         AND ($3::text IS NULL OR (occurred_at, id) < (SELECT occurred_at, id FROM deliveries WHERE id = $3))
       ORDER BY occurred_at DESC, id DESC LIMIT $4`,
      [receiverId, status || null, after, paging.rowsToRead],
    );
    // An empty page would pass for the end of the list.
    if (
      after &&
      rows.length === 0 &&
      (await countOf(this.database, 'deliveries WHERE id = $1', [after])) === 0
    )
      throw Problem.invalidField(
        'cursor',
        'follows a delivery that has been deleted since. Start again without it',
      );
    return paging.page(rows.map(viewOf), ({ id }) => id);
  }

  async prune(): Promise<boolean> {
    const pruned = await this.database.query(
      `DELETE FROM deliveries WHERE id IN (SELECT id FROM deliveries WHERE occurred_at < now() - ${KEPT} LIMIT ${PRUNED_AT_ONCE})
       RETURNING 1`,
    );
    return pruned.length === PRUNED_AT_ONCE;
  }
}
