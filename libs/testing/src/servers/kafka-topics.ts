import { randomUUID } from 'node:crypto';
import type * as KafkaJs from 'kafkajs';
import type { Admin, Kafka } from 'kafkajs';
import { lazily } from '../lazily.js';
import { until } from '../until.js';

export interface PartitionRange {
  readonly partition: number;
  readonly low: number;
  readonly high: number;
}

const kafkajs = lazily<typeof KafkaJs>('kafkajs');

/** Brokers may be restarting meanwhile. */
const PATIENCE = { timeoutMs: 120_000 };

/** What an operator, or retention, can do to topics. Names are the broker's, with their prefix. */
export class KafkaTopics {
  readonly kafka: Kafka;

  /** `brokers` is a list with commas. */
  constructor(brokers: string) {
    this.kafka = new (kafkajs().Kafka)({
      brokers: brokers.split(','),
      logLevel: kafkajs().logLevel.NOTHING,
      retry: { retries: 2 },
    });
  }

  /** Repeats `work` on a new connection until it neither throws nor answers false or undefined. */
  withAdmin<Result>(work: (admin: Admin) => Promise<Result>): Promise<Exclude<Result, false | undefined>> {
    return until(async () => {
      const admin = this.kafka.admin();
      try {
        await admin.connect();
        return await work(admin);
      } finally {
        await admin.disconnect();
      }
    }, PATIENCE);
  }

  list(prefix: string): Promise<string[]> {
    return this.withAdmin(async (admin) =>
      (await admin.listTopics()).filter((name) => name.startsWith(prefix)),
    );
  }

  ranges(topic: string): Promise<PartitionRange[]> {
    return this.withAdmin(async (admin) =>
      (await admin.fetchTopicOffsets(topic)).map(({ partition, low, high }) => ({
        partition,
        low: Number(low),
        high: Number(high),
      })),
    );
  }

  /** The values that the topic has been given since `earlier` was its ranges. */
  readSince(topic: string, earlier: readonly PartitionRange[]): Promise<string[]> {
    return until(async () => {
      const unread = (await this.ranges(topic))
        .map((range) => ({
          ...range,
          low: earlier.find(({ partition }) => partition === range.partition)?.high ?? 0,
        }))
        .filter(({ low, high }) => low < high);
      return this.read(topic, unread);
    }, PATIENCE);
  }

  /** Gives those that existed. */
  delete(topics: readonly string[]): Promise<string[]> {
    return this.withAdmin(async (admin) => {
      const existing = (await admin.listTopics()).filter((name) => topics.includes(name));
      if (existing.length > 0) await admin.deleteTopics({ topics: existing, timeout: 20_000 });
      return existing;
    });
  }

  /** Drops every record that the topic holds now, as retention would, and gives the offsets dropped. */
  async dropRecords(topic: string): Promise<PartitionRange[]> {
    const held = (await this.ranges(topic)).filter(({ low, high }) => low < high);
    if (held.length === 0) return held;
    const partitions = held.map(({ partition, high }) => ({ partition, offset: `${high}` }));
    await this.withAdmin(async (admin) => {
      // This loads the metadata, which the next call takes for granted.
      await admin.fetchTopicOffsets(topic);
      await admin.deleteTopicRecords({ topic, partitions });
      return true;
    });
    return held;
  }

  /** Gives the new number of partitions. */
  async addPartitions(topic: string, more: number): Promise<number> {
    const count = (await this.ranges(topic)).length + more;
    return this.withAdmin(async (admin) => {
      const { topics } = await admin.fetchTopicMetadata({ topics: [topic] });
      if ((topics[0]?.partitions.length ?? 0) >= count) return count;
      await admin.createPartitions({ topicPartitions: [{ topic, count }] });
      return false;
    });
  }

  /** Keeps the topic's other settings, which this request would otherwise reset. */
  async setMaxMessageBytes(topic: string, bytes: number): Promise<void> {
    const resource = { type: kafkajs().ConfigResourceTypes.TOPIC, name: topic };
    const limit = { name: 'max.message.bytes', value: `${bytes}` };
    await this.withAdmin(async (admin) => {
      const { resources } = await admin.describeConfigs({ resources: [resource], includeSynonyms: false });
      const own = (resources[0]?.configEntries ?? [])
        .filter(({ configSource }) => configSource === kafkajs().ConfigSource.TOPIC_CONFIG)
        .map(({ configName: name, configValue: value }) => ({ name, value }));
      if (own.some(({ name, value }) => name === limit.name && value === limit.value)) return true;
      const configEntries = [...own.filter(({ name }) => name !== limit.name), limit];
      await admin.alterConfigs({ validateOnly: false, resources: [{ ...resource, configEntries }] });
      return false;
    });
  }

  private async read(topic: string, ranges: readonly PartitionRange[]): Promise<string[]> {
    const ends = new Map(ranges.map(({ partition, high }) => [partition, high]));
    const values: string[] = [];
    if (ends.size === 0) return values;
    const consumer = this.kafka.consumer({
      groupId: `test-read-${randomUUID()}`,
      maxWaitTimeInMs: 100,
      retry: { retries: 2, restartOnFailure: () => Promise.resolve(false) },
    });
    consumer.on(consumer.events.GROUP_JOIN, () => {
      for (const { partition, low } of ranges) consumer.seek({ topic, partition, offset: `${low}` });
    });
    try {
      await consumer.connect();
      await consumer.subscribe({ topic });
      await consumer.run({
        autoCommit: false,
        eachBatch: ({ batch }) => {
          values.push(...batch.messages.map(({ value }) => value?.toString() ?? ''));
          if (Number(batch.lastOffset()) + 1 >= (ends.get(batch.partition) ?? 0))
            ends.delete(batch.partition);
          return Promise.resolve();
        },
      });
      await until(() => ends.size === 0, { timeoutMs: 20_000, what: `the end of ${topic}` });
      return values;
    } finally {
      await consumer.disconnect();
    }
  }
}
