import { setTimeout as sleep } from 'node:timers/promises';
import { EVENT_CATALOG } from '#contracts';
import type { Database, Sql } from './database/database.js';
import { Lease } from './lease.js';
import { advanceMarks } from './marks.js';
import { MAX_MESSAGE_BYTES, type OutgoingMessage, type Transport } from './transport/transport.js';

const BATCH_EVENTS = 500;
const LEASE_MS = 5_000;
/** Lets a busy relay gather a batch, in place of a round trip to the broker for every commit. */
const GATHER_MS = 150;

interface Queued {
  readonly seq: string;
  readonly type: string;
  readonly key: string;
  readonly message: string;
}

/**
 * Moves events from the outbox to the transport, at least once each.
 *
 * Rows are deleted and no cursor is kept, so a transaction that commits late is not passed over. Every batch starts
 * at the oldest row, so a stalled relay that wakes can only repeat events: their first copies stay in stream order.
 */
export class Relay {
  private readonly lease = new Lease('relay', LEASE_MS);

  constructor(
    private readonly database: Database,
    private readonly transport: Transport,
  ) {}

  /** Publishes one batch, and says whether more may be waiting. */
  async publishBatch(): Promise<boolean> {
    const [waiting] = await this.database.query(
      'SELECT min(seq) FROM outbox HAVING min(seq) IS NOT NULL AND assert_fit()',
    );
    if (!waiting) return false;
    const batch = await this.database.transaction(
      async (tx) => ((await this.lease.acquire(tx)) ? oldestQueued(tx) : undefined),
      UNFLUSHED,
    );
    if (!batch) {
      await sleep(GATHER_MS);
      return true;
    }
    const marks = batch.length > 0 ? await this.transport.publish(batch.flatMap(messagesOf)) : [];
    const sent = batch.map(({ seq }) => seq);
    await this.database.transaction(
      (tx) =>
        Promise.all([
          tx.query('DELETE FROM outbox WHERE seq = ANY($1::bigint[])', [sent]),
          advanceMarks(tx, 'published', marks),
          this.lease.release(tx),
        ]),
      UNFLUSHED,
    );
    if (batch.length < BATCH_EVENTS / 2) await sleep(GATHER_MS);
    return true;
  }
}

/** Losing one of the relay's commits in a crash only publishes a batch again. */
const UNFLUSHED = { opening: 'SET LOCAL synchronous_commit = off', reusePlans: true };

async function oldestQueued(sql: Sql): Promise<Queued[]> {
  return sql.query<Queued>(
    `SELECT seq, type, key, message FROM (
       SELECT seq, type, partition_key AS key, message, sum(octet_length(message)) OVER (ORDER BY seq) AS bytes
       FROM (SELECT seq FROM outbox ORDER BY seq LIMIT $1) AS oldest,
         LATERAL (SELECT type, partition_key, message FROM events WHERE events.seq = oldest.seq LIMIT 1) AS event
     ) AS sized WHERE bytes <= $2 ORDER BY seq`,
    [BATCH_EVENTS, MAX_MESSAGE_BYTES],
  );
}

function messagesOf({ type, key, message }: Queued): OutgoingMessage[] {
  const entry = EVENT_CATALOG.get(type);
  if (!entry) throw new Error(`${type} was written by a newer release, which must publish it`);
  return entry.topics.map((topic) => ({ topic, key, message }));
}

export async function outboxState(sql: Sql): Promise<{ events: number; ageSeconds: number }> {
  const [state] = await sql.query<{ events: number; ageSeconds: number }>(
    `SELECT count(*)::int AS events, coalesce(extract(epoch FROM now() - min(queued_at)), 0)::float8 AS "ageSeconds"
     FROM outbox`,
  );
  return state ?? { events: 0, ageSeconds: 0 };
}

/** Queues every event again, for a topic that was lost. Consumers drop those that they have seen. */
export async function republish(database: Database): Promise<number> {
  return database.transaction(async (tx) => {
    // A new topic counts its offsets from zero.
    await tx.query(`DELETE FROM marks WHERE direction = 'published'`);
    await tx.query(
      'INSERT INTO outbox (seq) SELECT seq FROM events WHERE assert_fit() ON CONFLICT DO NOTHING',
    );
    return (await outboxState(tx)).events;
  });
}
