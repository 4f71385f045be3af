import { EventEmitter } from 'node:events';
import type { Topic } from '#contracts';
import type { Database } from '../database/database.js';
import { columnsNamed, readValues } from '../database/queries.js';
import type { EventingLogger } from '../logger.js';
import { Loop } from '../loop.js';
import { offsetIn } from '../restore/offsets.js';
import { createBus } from './bus-schema.js';
import {
  CONSUMER_BATCH,
  MAX_MESSAGE_BYTES,
  type Acknowledged,
  type IncomingBatch,
  type PartitionOffset,
  type OutgoingMessage,
  type PartitionRange,
  type Subscription,
  type Transport,
} from './transport.js';

const POLL_MS = 1_000;
const KEPT_DAYS = 7;

/** Topics as tables, for running without a broker. Each has one partition. */
export class DatabaseBus {
  /** Wakes this process's consumers. Those of another process poll. */
  private readonly published = new EventEmitter().setMaxListeners(0);

  /** The tables must exist. */
  constructor(private readonly database: Database) {}

  static async open(database: Database): Promise<DatabaseBus> {
    await createBus(database);
    return new DatabaseBus(database);
  }

  transportFor(reader: string, logger: EventingLogger): Transport {
    return new DatabaseTransport(this.database, this.published, reader, logger);
  }

  /** Drops old messages that every reader has passed. The bus shares its backups with the event stores. */
  async prune(): Promise<void> {
    await this.database.query(
      `WITH dropped AS (
         DELETE FROM messages WHERE published_at < now() - $1 * interval '1 day'
           AND position < (SELECT min(next_offset) FROM offsets WHERE offsets.topic = messages.topic)
         RETURNING topic, position
       )
       UPDATE topics SET low = last + 1 FROM (SELECT topic, max(position) AS last FROM dropped GROUP BY topic) AS gone
       WHERE topics.topic = gone.topic`,
      [KEPT_DAYS],
    );
  }
}

class DatabaseTransport implements Transport {
  readonly isIndependent = false;

  constructor(
    private readonly database: Database,
    private readonly published: EventEmitter,
    private readonly reader: string,
    private readonly logger: EventingLogger,
  ) {}

  /** The topic's row stays locked until the commit, so positions become visible in order and without gaps. */
  async publish(messages: readonly OutgoingMessage[]): Promise<Acknowledged[]> {
    const offsets = await this.database.query<Acknowledged>(
      `WITH batch AS (
         SELECT topic, message, row_number() OVER (PARTITION BY topic ORDER BY nth DESC) AS from_end
         FROM unnest($1::text[], $2::text[]) WITH ORDINALITY AS given (topic, message, nth)
       ), heads AS (
         INSERT INTO topics (topic, high) SELECT topic, count(*) FROM batch GROUP BY topic ORDER BY topic
         ON CONFLICT (topic) DO UPDATE SET high = topics.high + excluded.high RETURNING topic, high
       ), stored AS (
         INSERT INTO messages (topic, position, message)
         SELECT topic, high - from_end, convert_to(message, 'UTF8') FROM batch JOIN heads USING (topic)
       )
       SELECT topic, 0 AS partition, high::float8 AS "nextOffset",
         (high - (SELECT count(*) FROM batch WHERE batch.topic = heads.topic))::float8 AS "firstOffset"
       FROM heads`,
      columnsNamed(messages, 'topic', 'message'),
    );
    for (const { topic } of offsets) this.published.emit(topic);
    return offsets;
  }

  maxMessageBytes(): Promise<number> {
    return Promise.resolve(MAX_MESSAGE_BYTES);
  }

  subscribe(topics: readonly Topic[], handle: (batch: IncomingBatch) => Promise<void>): Subscription {
    const loop = new Loop('Consuming', POLL_MS, () => this.deliver(topics, handle), this.logger).start();
    const wake = (): void => loop.wake();
    for (const topic of topics) this.published.on(topic, wake);
    return {
      fatalError: () => undefined,
      rejoin: () => undefined,
      stop: async () => {
        for (const topic of topics) this.published.off(topic, wake);
        await loop.stop();
      },
    };
  }

  private async deliver(
    topics: readonly Topic[],
    handle: (batch: IncomingBatch) => Promise<void>,
  ): Promise<boolean> {
    const behind = await this.database.query<PartitionRange>(
      `SELECT topics.topic, 0 AS partition, greatest(next_offset, low)::float8 AS low, high::float8
       FROM topics LEFT JOIN offsets ON offsets.topic = topics.topic AND reader = $1
       WHERE topics.topic = ANY($2) AND high > greatest(next_offset, low)`,
      [this.reader, topics],
    );
    for (const { topic, low, high } of behind) {
      const nextOffset = Math.min(high, low + CONSUMER_BATCH);
      await handle({ topic, partition: 0, nextOffset, messages: await this.fetch(topic, low, nextOffset) });
      await this.database.query(
        `INSERT INTO offsets (reader, topic, next_offset) VALUES ($1, $2, $3)
         ON CONFLICT (reader, topic) DO UPDATE SET next_offset = $3`,
        [this.reader, topic, nextOffset],
      );
    }
    return behind.some(({ low, high }) => high > low + CONSUMER_BATCH);
  }

  private async fetch(topic: Topic, low: number, high: number): Promise<Buffer[]> {
    return readValues(
      this.database,
      'SELECT message FROM messages WHERE topic = $1 AND position >= $2 AND position < $3 ORDER BY position',
      [topic, low, high],
    );
  }

  ranges(topics: readonly Topic[]): Promise<PartitionRange[]> {
    return this.database.query(
      'SELECT topic, 0 AS partition, low::float8, high::float8 FROM topics WHERE topic = ANY($1)',
      [topics],
    );
  }

  committed(topics: readonly Topic[]): Promise<PartitionOffset[]> {
    return this.database.query(
      'SELECT topic, 0 AS partition, next_offset::float8 AS "nextOffset" FROM offsets WHERE reader = $1 AND topic = ANY($2)',
      [this.reader, topics],
    );
  }

  async read(
    ranges: readonly PartitionRange[],
    take: (messages: readonly Buffer[]) => Promise<boolean>,
  ): Promise<void> {
    for (const { topic, low, high } of ranges) {
      for (let from = low; from < high; from += CONSUMER_BATCH) {
        if (!(await take(await this.fetch(topic, from, Math.min(high, from + CONSUMER_BATCH))))) return;
      }
    }
  }

  async rewind(topics: readonly Topic[], offsets: readonly PartitionOffset[] = []): Promise<void> {
    for (const topic of topics)
      await this.database.query('UPDATE offsets SET next_offset = $3 WHERE reader = $1 AND topic = $2', [
        this.reader,
        topic,
        offsetIn(offsets, { topic, partition: 0 }),
      ]);
  }

  async close(): Promise<void> {}
}
