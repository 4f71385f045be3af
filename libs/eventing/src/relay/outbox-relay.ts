import { setTimeout as sleep } from 'node:timers/promises';
import { EVENT_CATALOG, RECORD_TOPICS } from '#contracts';
import { ASSERT_FIT } from '../database/data-format.js';
import type { Database, Sql } from '../database/database.js';
import { Lease } from '../lease.js';
import { advanceOffsets, offsetIn, readOffsets } from '../restore/offsets.js';
import {
  BatchTooLarge,
  FRAMING_BYTES,
  MAX_MESSAGE_BYTES,
  type Acknowledged,
  type OutgoingMessage,
  type PartitionOffset,
  type Transport,
} from '../transport/transport.js';
import { requeueAll } from './outbox.js';

const BATCH_EVENTS = 500;
const LEASE_MS = 5_000;
const GATHER_MS = 150;

interface Queued {
  readonly seq: string;
  readonly type: string;
  readonly key: string;
  readonly message: string;
  /** Of the batch up to and including this event. */
  readonly bytes: number;
}

interface Batch {
  readonly events: readonly Queued[];
  readonly published: readonly PartitionOffset[];
  readonly incarnation: string;
}

/** Losing one of the relay's commits in a crash only publishes a batch again. */
const UNFLUSHED = { opening: 'SET LOCAL synchronous_commit = off', reusePlans: true };

/**
 * Moves events from the outbox to the transport, at least once each.
 *
 * Rows are deleted and no cursor is kept, so a transaction that commits late is not passed over. Every batch starts
 * at the oldest row, so a stalled relay that wakes can only repeat events: their first copies stay in stream order.
 */
export class OutboxRelay {
  /** It shrinks when the broker refuses a batch, and grows back slowly. */
  private batchBytes = MAX_MESSAGE_BYTES;
  private readonly lease = new Lease('relay', LEASE_MS);

  /** The pause of `gatherMs` lets a batch gather, in place of a round trip to the broker for every commit. */
  constructor(
    private readonly database: Database,
    private readonly transport: Transport,
    private readonly gatherMs = GATHER_MS,
  ) {}

  /** Publishes one batch, and says whether more may be waiting. */
  async publishBatch(): Promise<boolean> {
    const takenAt = performance.now();
    const batch = await this.take();
    if (batch === 'empty') return false;
    // A replica that was paused may hold events that a failover has lost since.
    if (batch === 'leased' || performance.now() - takenAt > LEASE_MS) return sleep(this.gatherMs, true);
    const { events } = batch;
    const bytes = events.at(-1)?.bytes ?? 0;
    try {
      await this.settle(batch, await this.publish(events.flatMap(messagesOf)));
    } catch (error) {
      if (!(error instanceof BatchTooLarge) || events.length === 1) throw error;
      this.batchBytes = Math.floor(bytes / 2);
      return true;
    }
    if (events.length < BATCH_EVENTS / 2 && bytes < this.batchBytes / 2) await sleep(this.gatherMs);
    this.batchBytes = Math.min(MAX_MESSAGE_BYTES, Math.ceil(this.batchBytes * 1.01));
    return true;
  }

  /** A recovery reads only the topics of record, so the executor gets no approval before they have it. */
  private async publish(messages: readonly OutgoingMessage[]): Promise<Acknowledged[]> {
    const acknowledged: Acknowledged[] = [];
    for (const isOfRecord of [true, false]) {
      const part = messages.filter(({ topic }) => RECORD_TOPICS.includes(topic) === isOfRecord);
      if (part.length > 0) acknowledged.push(...(await this.transport.publish(part)));
    }
    return acknowledged;
  }

  private async take(): Promise<Batch | 'empty' | 'leased'> {
    const [waiting] = await this.database.query<{ incarnation: string }>(
      `SELECT incarnation() FROM outbox HAVING min(seq) IS NOT NULL AND ${ASSERT_FIT}`,
    );
    if (!waiting) return 'empty';
    return this.database.transaction(async (tx) => {
      if (!(await this.lease.acquire(tx))) return 'leased';
      const [events, published] = await Promise.all([
        oldestQueued(tx, this.batchBytes),
        readOffsets(tx, 'published'),
      ]);
      return { events, published, ...waiting };
    }, UNFLUSHED);
  }

  private async settle(
    { events, published, incarnation }: Batch,
    acknowledged: readonly Acknowledged[],
  ): Promise<void> {
    await this.database.transaction(async (tx) => {
      if (isNewTopic(published, acknowledged))
        return void (await Promise.all([requeueAll(tx), this.lease.release(tx)]));
      // On another incarnation these rows may be other events, and the offsets would vouch for events that it lacks.
      const [same] = await tx.query('SELECT WHERE incarnation() = $1', [incarnation]);
      if (!same) return void (await tx.query('UPDATE service_state SET verified_incarnation = NULL'));
      await Promise.all([
        tx.query('DELETE FROM outbox WHERE seq = ANY($1::bigint[])', [events.map(({ seq }) => seq)]),
        advanceOffsets(tx, 'published', acknowledged),
        this.lease.release(tx),
      ]);
    }, UNFLUSHED);
  }
}

export function isNewTopic(
  published: readonly PartitionOffset[],
  acknowledged: readonly Acknowledged[],
): boolean {
  return acknowledged.some((each) => each.firstOffset < offsetIn(published, each));
}

/** Deferred events go last. A stream is deferred as a whole, so its order holds. The first event is taken whatever its size. */
function oldestQueued(sql: Sql, maxBytes: number): Promise<Queued[]> {
  return sql.query<Queued>(
    `SELECT seq, type, key, message, bytes::int FROM (
       SELECT seq, type, partition_key AS key, message, row_number() OVER in_order AS nth,
         sum(octet_length(message) + octet_length(partition_key) + ${FRAMING_BYTES}) OVER in_order AS bytes
       FROM (
         (SELECT seq, is_deferred FROM outbox WHERE NOT is_deferred ORDER BY seq LIMIT $1)
         UNION ALL (SELECT seq, is_deferred FROM outbox WHERE is_deferred ORDER BY seq LIMIT $1)
         LIMIT $1
       ) AS oldest,
         LATERAL (SELECT type, partition_key, message FROM events WHERE events.seq = oldest.seq LIMIT 1) AS event
       WINDOW in_order AS (ORDER BY is_deferred, seq)
     ) AS sized WHERE bytes <= $2 OR nth = 1 ORDER BY nth`,
    [BATCH_EVENTS, maxBytes],
  );
}

function messagesOf({ type, key, message }: Queued): OutgoingMessage[] {
  const entry = EVENT_CATALOG.get(type);
  if (!entry) throw new Error(`${type} was written by a newer release, which must publish it`);
  return entry.topics.map((topic) => ({ topic, key, message }));
}
