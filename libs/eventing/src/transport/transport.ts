import type { Topic } from '#contracts';

/** For one message and for one batch: under the 1 MiB that a broker takes by default, with room for framing. */
export const MAX_MESSAGE_BYTES = 900_000;

/** The most messages that a consumer applies in one transaction. */
export const CONSUMER_BATCH = 500;

export interface OutgoingMessage {
  readonly topic: Topic;
  readonly key: string;
  readonly message: string;
}

export interface Mark {
  readonly topic: Topic;
  readonly partition: number;
  readonly nextOffset: number;
}

export interface IncomingBatch extends Mark {
  readonly messages: readonly Buffer[];
}

/** Offsets from `low` up to, but not including, `high`. */
export interface PartitionRange {
  readonly topic: Topic;
  readonly partition: number;
  readonly low: number;
  readonly high: number;
}

export interface Subscription {
  /** Why the consumer has stopped, if waiting will not mend it. A broker that is down is no such reason. */
  fatalError(): string | undefined;
  stop(): Promise<void>;
}

/** One service's link to the topics. Its consumer group is the service. */
export interface Transport {
  /** Resolves once every message is durable, with the offset after the last one in each partition. */
  publish(messages: readonly OutgoingMessage[]): Promise<Mark[]>;
  /** A batch is delivered again until `handle` resolves. */
  subscribe(topics: readonly Topic[], handle: (batch: IncomingBatch) => Promise<void>): Subscription;
  ranges(topics: readonly Topic[]): Promise<PartitionRange[]>;
  /** How far the consumer group has acknowledged. */
  committed(topics: readonly Topic[]): Promise<Mark[]>;
  /** Reads outside the consumer group, until the ranges end or `take` answers false. */
  read(
    ranges: readonly PartitionRange[],
    take: (messages: readonly Buffer[]) => Promise<boolean>,
  ): Promise<void>;
  rewind(topics: readonly Topic[]): Promise<void>;
  close(): Promise<void>;
}
