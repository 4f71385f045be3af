import { setTimeout as sleep } from 'node:timers/promises';
import { ServerKafka } from '@nestjs/microservices';
import type { Consumer, ConsumerConfig, EachBatchPayload, Kafka } from 'kafkajs';
import { causeOf, type EventingLogger } from '../logger.js';
import { Loop } from '../loop.js';
import { CONSUMER_BATCH, type Subscription } from './transport.js';

export interface KafkaChunk {
  readonly topicName: string;
  readonly partition: number;
  readonly nextOffset: number;
  readonly messages: readonly Buffer[];
}

export interface KafkaSubscriptionOptions {
  readonly kafka: Kafka;
  readonly consumer: ConsumerConfig;
  readonly topicNames: string[];
  readonly prepare: () => Promise<void>;
  readonly handle: (chunk: KafkaChunk) => Promise<void>;
  readonly logger: EventingLogger;
}

const RETRY_MS = 1_000;

/**
 * Nest's Kafka server, with its message handling replaced. As it comes, it parses values, which destroys signed
 * bytes; takes one message at a time; and can acknowledge a message whose handler failed.
 */
class BatchServerKafka extends ServerKafka {
  constructor(
    private readonly subscription: KafkaSubscriptionOptions,
    private readonly onCrash: (error: Error) => void,
  ) {
    super({ postfixId: '' });
  }

  override createClient<Client>(): Promise<Client> {
    return Promise.resolve(this.subscription.kafka as Client);
  }

  /** Unlike Nest's, it opens no producer: nothing is ever replied. */
  override async start(started: () => void): Promise<void> {
    const consumer = this.subscription.kafka.consumer(this.subscription.consumer);
    this.consumer = consumer;
    consumer.on(consumer.events.CRASH, ({ payload }) => this.onCrash(payload.error));
    await consumer.connect();
    await this.consumeBatches(consumer);
    started();
  }

  private async consumeBatches(consumer: Consumer): Promise<void> {
    await consumer.subscribe({ topics: this.subscription.topicNames, fromBeginning: true });
    await consumer.run({ eachBatchAutoResolve: false, eachBatch: (payload) => this.handleBatch(payload) });
  }

  private async handleBatch(payload: EachBatchPayload): Promise<void> {
    const { topic: topicName, partition, messages } = payload.batch;
    for (let from = 0; from < messages.length && payload.isRunning() && !payload.isStale();) {
      const chunk = messages.slice(from, from + CONSUMER_BATCH);
      const lastOffset = chunk.at(-1)?.offset ?? '';
      const values = chunk.map(({ value }) => value ?? Buffer.alloc(0));
      try {
        await this.subscription.handle({
          topicName,
          partition,
          nextOffset: Number(lastOffset) + 1,
          messages: values,
        });
        payload.resolveOffset(lastOffset);
        from += chunk.length;
      } catch (error) {
        // Retried here, because a throw would cost the whole group a rebalance for every failed attempt.
        this.subscription.logger.warn(
          { topic: topicName, cause: causeOf(error) },
          'A batch failed and will be retried',
        );
        await sleep(RETRY_MS);
      }
      await payload.heartbeat();
    }
  }
}

/** Keeps a consumer running: kafkajs gives up after a crash, while the process lives on. */
export class KafkaSubscription implements Subscription {
  private readonly loop: Loop;
  private fatal: string | undefined;

  constructor(private readonly options: KafkaSubscriptionOptions) {
    this.loop = new Loop(
      'The Kafka consumer',
      RETRY_MS,
      (stopping) => this.run(stopping),
      options.logger,
    ).start();
  }

  fatalError(): string | undefined {
    return this.fatal;
  }

  stop(): Promise<void> {
    return this.loop.stop();
  }

  private async run(stopping: AbortSignal): Promise<void> {
    let end: (error?: unknown) => void = () => undefined;
    const ended = new Promise<unknown>((resolve) => (end = resolve));
    const onStop = (): void => end();
    stopping.addEventListener('abort', onStop);
    const server = new BatchServerKafka(this.options, end);
    try {
      await this.options.prepare();
      await server.listen((error) => error !== undefined && end(error));
      const settled = setTimeout(() => (this.fatal = undefined), RETRY_MS);
      const error = await ended;
      clearTimeout(settled);
      if (error !== undefined) throw error as Error;
    } catch (error) {
      this.fatal = isTransient(error) ? undefined : causeOf(error);
      throw error;
    } finally {
      stopping.removeEventListener('abort', onStop);
      await server.close().catch(() => undefined);
    }
  }
}

function isTransient(error: unknown): boolean {
  const { retriable, name, cause } = error as { retriable?: boolean; name?: string; cause?: unknown };
  if (
    retriable === true ||
    name === 'KafkaJSNumberOfRetriesExceeded' ||
    name === 'KafkaJSGroupCoordinatorNotFound'
  )
    return true;
  return cause !== undefined && isTransient(cause);
}
