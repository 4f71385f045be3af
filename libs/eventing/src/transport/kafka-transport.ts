import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import kafkajs, { type Kafka, type Producer } from 'kafkajs';
import type { Topic } from '#contracts';
import type { EventingLogger } from '../logger.js';
import { offsetIn } from '../restore/offsets.js';
import { createKafka, type KafkaConnection } from './kafka-client.js';
import { isTooLarge, withCoordinator } from './kafka-errors.js';
import { readRanges } from './kafka-reader.js';
import { KafkaSubscription } from './kafka-subscription.js';
import { configsOf, KafkaTopics, type TopicOptions } from './kafka-topics.js';
import {
  BatchTooLarge,
  MAX_MESSAGE_BYTES,
  type Acknowledged,
  type IncomingBatch,
  type OutgoingMessage,
  type PartitionOffset,
  type PartitionRange,
  type Subscription,
  type Transport,
} from './transport.js';

export interface KafkaOptions extends TopicOptions {
  readonly connection: KafkaConnection;
  readonly sessionTimeoutMs: number;
}

/** How soon a consumer notices added partitions. Producers take longer, so that they write to none that nobody reads. */
const METADATA_AGE_MS = { consumer: 3_000, producer: 10_000 };
/** Enough to be worth a transaction. */
const GATHERED_BYTES = 256 * 1024;

export class KafkaTransport implements Transport {
  readonly isIndependent = true;
  readonly topics: KafkaTopics;
  private readonly kafka: Kafka;
  private readonly groupId: string;
  private producer: Producer | undefined;
  /** The broker answers with a batch's first offset only, so its last is found by counting. */
  private readonly partitionOf = new WeakMap<object, number>();

  constructor(
    private readonly options: KafkaOptions,
    service: string,
    private readonly logger: EventingLogger,
  ) {
    this.groupId = options.prefix + service;
    this.kafka = createKafka(options.connection, this.groupId, logger);
    this.topics = new KafkaTopics(this.kafka, options);
  }

  async publish(messages: readonly OutgoingMessage[]): Promise<Acknowledged[]> {
    try {
      return await this.send(messages, kafkajs.CompressionTypes.None);
    } catch (error) {
      // One event cannot be split. It was stored before its topic's limit was known, and may still fit compressed.
      const isOneEvent = messages.every(({ message }) => message === messages[0]?.message);
      if (!(error instanceof BatchTooLarge && isOneEvent)) throw error;
      return this.send(messages, kafkajs.CompressionTypes.GZIP);
    }
  }

  maxMessageBytes(topics: readonly Topic[]): Promise<number> {
    return this.topics.withAdmin(async (admin) => {
      const names = (await this.topics.existing(admin, topics)).map((topic) => this.topics.nameOf(topic));
      const configs = (names.length > 0 && (await configsOf(admin, names))) || [];
      return Math.min(
        MAX_MESSAGE_BYTES,
        ...configs.map((config) => Number(config['max.message.bytes'] ?? Infinity)),
      );
    });
  }

  /** The producer is not idempotent: kafkajs can then drop a different batch as a duplicate. Consumers deduplicate. */
  private async send(
    messages: readonly OutgoingMessage[],
    compression: kafkajs.CompressionTypes,
  ): Promise<Acknowledged[]> {
    const topics = [...new Set(messages.map(({ topic }) => topic))];
    try {
      await this.topics.ensure(topics);
      const producer = await this.connectedProducer();
      const topicMessages = topics.map((topic) => ({
        topic: this.topics.nameOf(topic),
        messages: messages
          .filter((message) => message.topic === topic)
          .map(({ key, message }) => ({ key, value: message })),
      }));
      const acknowledged = await producer.sendBatch({ acks: -1, topicMessages, compression });
      return acknowledged.map(({ topicName, partition, baseOffset }) => {
        const sent = topicMessages.find(({ topic }) => topic === topicName)?.messages ?? [];
        const count = sent.filter((message) => this.partitionOf.get(message) === partition).length;
        return {
          topic: this.topics.topicOf(topicName),
          partition,
          firstOffset: Number(baseOffset),
          nextOffset: Number(baseOffset) + count,
        };
      });
    } catch (error) {
      if (isTooLarge(error))
        throw new BatchTooLarge(`A message is larger than its topic's max.message.bytes`, { cause: error });
      await this.close();
      throw error;
    }
  }

  subscribe(
    topics: readonly Topic[],
    handle: (batch: IncomingBatch) => Promise<void>,
    gatherMs?: number,
  ): Subscription {
    const { sessionTimeoutMs } = this.options;
    return new KafkaSubscription({
      kafka: this.kafka,
      consumer: {
        groupId: this.groupId,
        sessionTimeout: sessionTimeoutMs,
        rebalanceTimeout: 2 * sessionTimeoutMs,
        heartbeatInterval: 1_000,
        metadataMaxAge: METADATA_AGE_MS.consumer,
        maxWaitTimeInMs: 1_000,
        // Several batches a fetch, so that the next can be checked while one is stored.
        maxBytesPerPartition: 4 * 2 ** 20,
        allowAutoTopicCreation: false,
        retry: { retries: 3, restartOnFailure: () => Promise.resolve(false) },
        ...(gatherMs && { maxWaitTimeInMs: gatherMs, minBytes: GATHERED_BYTES }),
      },
      topicNames: topics.map((topic) => this.topics.nameOf(topic)),
      prepare: () => {
        this.topics.forget();
        return this.topics.ensure(topics);
      },
      handle: (topicName, batch) => handle({ ...batch, topic: this.topics.topicOf(topicName) }),
      logger: this.logger,
    });
  }

  ranges(topics: readonly Topic[]): Promise<PartitionRange[]> {
    return this.topics.withAdmin(async (admin) => {
      const ranges: PartitionRange[] = [];
      for (const topic of await this.topics.existing(admin, topics)) {
        for (const { partition, low, high } of await admin.fetchTopicOffsets(this.topics.nameOf(topic))) {
          ranges.push({ topic, partition, low: Number(low), high: Number(high) });
        }
      }
      return ranges;
    });
  }

  async committed(topics: readonly Topic[]): Promise<PartitionOffset[]> {
    if (topics.length === 0) return [];
    return this.topics.withAdmin(async (admin) => {
      const names = (await this.topics.existing(admin, topics)).map((topic) => this.topics.nameOf(topic));
      const offsets =
        names.length > 0
          ? await withCoordinator(() => admin.fetchOffsets({ groupId: this.groupId, topics: names }))
          : [];
      return offsets.flatMap(({ topic, partitions }) =>
        partitions.map(({ partition, offset }) => ({
          topic: this.topics.topicOf(topic),
          partition,
          nextOffset: Math.max(0, Number(offset)),
        })),
      );
    });
  }

  read(
    ranges: readonly PartitionRange[],
    take: (messages: readonly Buffer[]) => Promise<boolean>,
  ): Promise<void> {
    const named = ranges.map((range) => ({ ...range, topic: this.topics.nameOf(range.topic) }));
    const groupId = `${this.groupId}.read.${randomUUID()}`;
    return withCoordinator(() => readRanges(this.kafka, groupId, named, take));
  }

  rewind(topics: readonly Topic[], offsets: readonly PartitionOffset[] = []): Promise<void> {
    return withCoordinator(() => this.moveGroup(topics, offsets));
  }

  /** The group must be empty. Halted replicas leave it at once; killed ones when their session times out. */
  private async moveGroup(topics: readonly Topic[], offsets: readonly PartitionOffset[]): Promise<void> {
    await this.topics.withAdmin(async (admin) => {
      const deadline = Date.now() + 4 * this.options.sessionTimeoutMs;
      while ((await admin.describeGroups([this.groupId])).groups.some(({ members }) => members.length > 0)) {
        if (Date.now() > deadline)
          throw new Error(`Consumer group ${this.groupId} still has members. Stop them first.`);
        await sleep(500);
      }
    });
    const starts = (await this.ranges(topics)).map(({ topic, partition, low, high }) => {
      const offset = offsetIn(offsets, { topic, partition });
      return {
        topic: this.topics.nameOf(topic),
        partition,
        offset: `${offset > high ? low : Math.max(low, offset)}`,
      };
    });
    if (starts.length === 0) return;
    // `admin.setOffsets` joins the group once for each topic, and waits out a five-second fetch each time.
    const consumer = this.kafka.consumer({ groupId: this.groupId, maxWaitTimeInMs: 100 });
    try {
      await consumer.connect();
      await consumer.subscribe({ topics: [...new Set(starts.map(({ topic }) => topic))] });
      await consumer.run({ autoCommit: false, eachBatch: () => Promise.resolve() });
      await consumer.commitOffsets(starts);
    } finally {
      await consumer.disconnect();
    }
  }

  async close(): Promise<void> {
    const { producer } = this;
    this.producer = undefined;
    this.topics.forget();
    await producer?.disconnect().catch(() => undefined);
  }

  private async connectedProducer(): Promise<Producer> {
    if (this.producer) return this.producer;
    const byKey = kafkajs.Partitioners.DefaultPartitioner();
    this.producer = this.kafka.producer({
      metadataMaxAge: METADATA_AGE_MS.producer,
      allowAutoTopicCreation: false,
      createPartitioner: () => (choice) => {
        const partition = byKey(choice);
        this.partitionOf.set(choice.message, partition);
        return partition;
      },
    });
    await this.producer.connect();
    return this.producer;
  }
}
