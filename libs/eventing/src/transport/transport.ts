import type { Topic } from '#contracts';

/** For one message and for one batch: under the 1 MiB that a broker takes by default, with room for framing. */
export const MAX_MESSAGE_BYTES = 900_000;

/** What the broker adds to a message's key and value, at most. */
export const FRAMING_BYTES = 100;

/** The broker refused the messages for their size. */
export class BatchTooLarge extends Error {}

/** The most messages that a consumer applies in one transaction. */
export const CONSUMER_BATCH = 500;

export interface OutgoingMessage {
  readonly topic: Topic;
  readonly key: string;
  readonly message: string;
}

export interface PartitionOffset {
  readonly topic: Topic;
  readonly partition: number;
  readonly nextOffset: number;
}

export interface Acknowledged extends PartitionOffset {
  readonly firstOffset: number;
}

export interface IncomingBatch extends PartitionOffset {
  readonly messages: readonly Buffer[];
  /** Those of the next batch, if they have arrived. They can be checked while this one is stored. */
  readonly ahead?: readonly Buffer[];
}

/** Offsets from `low` up to, but not including, `high`. */
export interface PartitionRange {
  readonly topic: Topic;
  readonly partition: number;
  readonly low: number;
  readonly high: number;
}

export interface Subscription {
  /** Why the consumer has stopped, if waiting will not fix it. A broker that is down is no such reason. */
  fatalError(): string | undefined;
  /** Makes every member of the group forget the offsets that it holds in memory. */
  rejoin(): void;
  stop(): Promise<void>;
}

/** One service's link to the topics. Its consumer group is the service. */
export interface Transport {
  /** Whether its messages outlast a restore or a failover of the service's database. */
  readonly isIndependent: boolean;
  /** Resolves once every message is durable, with where they lie in each partition. */
  publish(messages: readonly OutgoingMessage[]): Promise<Acknowledged[]>;
  /** The largest message that all these topics take, as far as the broker tells. */
  maxMessageBytes(topics: readonly Topic[]): Promise<number>;
  /** A batch is delivered again until `handle` resolves. With `gatherMs`, a small one may wait that long to grow. */
  subscribe(
    topics: readonly Topic[],
    handle: (batch: IncomingBatch) => Promise<void>,
    gatherMs?: number,
  ): Subscription;
  ranges(topics: readonly Topic[]): Promise<PartitionRange[]>;
  /** How far the consumer group has acknowledged. */
  committed(topics: readonly Topic[]): Promise<PartitionOffset[]>;
  /** Reads outside the consumer group, until the ranges end or `take` answers false. A message may come twice. */
  read(
    ranges: readonly PartitionRange[],
    take: (messages: readonly Buffer[]) => Promise<boolean>,
  ): Promise<void>;
  /** Moves the consumer group back to these offsets, and elsewhere to the start. */
  rewind(topics: readonly Topic[], offsets?: readonly PartitionOffset[]): Promise<void>;
  close(): Promise<void>;
}
