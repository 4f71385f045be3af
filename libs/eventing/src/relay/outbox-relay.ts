import { setTimeout as sleep } from 'node:timers/promises';
import { EVENT_CATALOG, RECORD_TOPICS } from '#contracts';
import { ASSERT_FIT } from '../database/data-format.js';
import type { Database } from '../database/database.js';
import { Lease } from '../lease.js';
import { DamagedRow, parseMessage, readPage, type LogEntry } from '../log/read.js';
import { advanceOffsets, offsetIn, readOffsets } from '../restore/offsets.js';
import {
  BatchTooLarge,
  MAX_MESSAGE_BYTES,
  type Acknowledged,
  type OutgoingMessage,
  type PartitionOffset,
  type Transport,
} from '../transport/transport.js';
import { requeueAll } from './outbox.js';

const LEASE_MS = 5_000;
const GATHER_MS = 150;
/** With fewer events than this, it is worth waiting for more. */
const FEW_EVENTS = 200;

/** Deferred batches go last. A stream is deferred as a whole, so its order holds. */
const OLDEST = `(SELECT seq FROM outbox WHERE NOT is_deferred ORDER BY seq LIMIT 500)
  UNION ALL (SELECT seq FROM outbox WHERE is_deferred ORDER BY seq LIMIT 500)`;

interface Taken {
  readonly batches: readonly LogEntry[][];
  readonly published: readonly PartitionOffset[];
  readonly incarnation: string;
}

/** Losing one of the relay's commits in a crash only publishes a batch again. */
const UNFLUSHED = { opening: 'SET LOCAL synchronous_commit = off', reusePlans: true };

/**
 * Moves events from the outbox to the transport, at least once each.
 *
 * The outbox has a row for each stored batch. A cursor would have to wait for the slowest open transaction, and a freeze with it.
 * Every run starts at the oldest row, so a stalled relay that wakes can only repeat events: their first copies stay in stream order.
 */
export class OutboxRelay {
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
    const batch = await this.take().catch(async (error: unknown) => {
      // It can never be read, and must not hold up the rows behind it. The error is logged, and names it.
      if (error instanceof DamagedRow)
        await this.database.query('DELETE FROM outbox WHERE seq = $1', [error.seq]);
      throw error;
    });
    if (batch === 'empty') return false;
    // A replica that was paused may hold events that a failover has lost since.
    if (batch === 'leased' || performance.now() - takenAt > LEASE_MS) return sleep(this.gatherMs, true);
    const entries = batch.batches.flat();
    await this.settle(batch, await this.publish(entries.flatMap(messagesOf)));
    const chars = entries.reduce((sum, { message }) => sum + message.length, 0);
    if (entries.length < FEW_EVENTS && chars < MAX_MESSAGE_BYTES / 2) await sleep(this.gatherMs);
    return true;
  }

  /** A recovery reads only the topics of record, so the executor gets no approval before they have it. */
  private async publish(messages: readonly OutgoingMessage[]): Promise<Acknowledged[]> {
    const acknowledged: Acknowledged[] = [];
    for (const isOfRecord of [true, false]) {
      const part = messages.filter(({ topic }) => RECORD_TOPICS.includes(topic) === isOfRecord);
      if (part.length > 0) acknowledged.push(...(await this.send(part)));
    }
    return acknowledged;
  }

  /** A topic may take less at once than was read. */
  private async send(messages: readonly OutgoingMessage[]): Promise<Acknowledged[]> {
    try {
      return await this.transport.publish(messages);
    } catch (error) {
      if (!(error instanceof BatchTooLarge) || messages.length === 1) throw error;
      const half = Math.ceil(messages.length / 2);
      return [...(await this.send(messages.slice(0, half))), ...(await this.send(messages.slice(half)))];
    }
  }

  private async take(): Promise<Taken | 'empty' | 'leased'> {
    const [waiting] = await this.database.query<{ incarnation: string }>(
      `SELECT incarnation() FROM outbox HAVING min(seq) IS NOT NULL AND ${ASSERT_FIT}`,
    );
    if (!waiting) return 'empty';
    return this.database.transaction(async (tx) => {
      if (!(await this.lease.acquire(tx))) return 'leased';
      const [batches, published] = await Promise.all([
        readPage(tx, OLDEST),
        readOffsets(tx, 'published'),
        tx.commit(),
      ]);
      return { batches, published, ...waiting };
    }, UNFLUSHED);
  }

  private async settle(
    { batches, published, incarnation }: Taken,
    acknowledged: readonly Acknowledged[],
  ): Promise<void> {
    await this.database.transaction(async (tx) => {
      if (isNewTopic(published, acknowledged))
        return void (await Promise.all([requeueAll(tx), this.lease.release(tx)]));
      // On another incarnation these rows may be other events, and the offsets would vouch for events that it lacks.
      const [same] = await tx.query('SELECT WHERE incarnation() = $1', [incarnation]);
      if (!same) return void (await tx.query('UPDATE service_state SET verified_incarnation = NULL'));
      await Promise.all([
        tx.query('DELETE FROM outbox WHERE seq = ANY($1::bigint[])', [
          batches.map((batch) => batch.at(-1)?.seq),
        ]),
        advanceOffsets(tx, 'published', acknowledged),
        this.lease.release(tx),
        tx.commit(),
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

function messagesOf({ message }: LogEntry): OutgoingMessage[] {
  const { type, partitionkey: key } = parseMessage(message).event;
  const entry = EVENT_CATALOG.get(type);
  if (!entry) throw new Error(`${type} was written by a newer release, which must publish it`);
  return entry.topics.map((topic) => ({ topic, key, message }));
}
