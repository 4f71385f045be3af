import { setTimeout as sleep } from 'node:timers/promises';
import type { ConsumerConfig, EachBatchPayload, Kafka } from 'kafkajs';
import { causeOf, type EventingLogger } from '../logger.js';
import { Loop } from '../loop.js';
import { CONSUMER_BATCH, type IncomingBatch, type Subscription } from './transport.js';

export interface KafkaSubscriptionOptions {
  readonly kafka: Kafka;
  readonly consumer: ConsumerConfig;
  readonly topicNames: string[];
  readonly prepare: () => Promise<void>;
  readonly handle: (topicName: string, batch: Omit<IncomingBatch, 'topic'>) => Promise<void>;
  readonly logger: EventingLogger;
}

const RETRY_MS = 1_000;

/** Keeps a consumer running: kafkajs gives up after a crash, while the process lives on. */
export class KafkaSubscription implements Subscription {
  private readonly loop: Loop;
  private fatal: string | undefined;
  private endRun: (() => void) | undefined;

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

  rejoin(): void {
    this.endRun?.();
  }

  stop(): Promise<void> {
    return this.loop.stop();
  }

  private async run(stopping: AbortSignal): Promise<void> {
    let end: (error?: unknown) => void = () => undefined;
    const ended = new Promise<unknown>((resolve) => (end = resolve));
    const onStop = (): void => end();
    this.endRun = onStop;
    stopping.addEventListener('abort', onStop);
    const consumer = this.options.kafka.consumer(this.options.consumer);
    consumer.on(consumer.events.CRASH, ({ payload }) => end(payload.error));
    try {
      await this.options.prepare();
      await consumer.connect();
      await consumer.subscribe({ topics: this.options.topicNames, fromBeginning: true });
      await consumer.run({ eachBatchAutoResolve: false, eachBatch: (payload) => this.handleBatch(payload) });
      const settled = setTimeout(() => (this.fatal = undefined), RETRY_MS);
      const error = await ended;
      clearTimeout(settled);
      if (error !== undefined) throw error as Error;
    } catch (error) {
      this.fatal = isTransient(error) ? undefined : causeOf(error);
      throw error;
    } finally {
      stopping.removeEventListener('abort', onStop);
      await consumer.disconnect().catch(() => undefined);
    }
  }

  /** An offset is resolved, and so can be committed, only after the handler's transaction has. */
  private async handleBatch(payload: EachBatchPayload): Promise<void> {
    const { topic: topicName, partition, messages } = payload.batch;
    const values = messages.map(({ value }) => value ?? Buffer.alloc(0));
    for (let from = 0; from < messages.length && payload.isRunning() && !payload.isStale();) {
      const chunk = messages.slice(from, from + CONSUMER_BATCH);
      const lastOffset = chunk.at(-1)?.offset ?? '';
      const end = from + chunk.length;
      try {
        await this.options.handle(topicName, {
          partition,
          nextOffset: Number(lastOffset) + 1,
          messages: values.slice(from, end),
          ahead: values.slice(end, end + CONSUMER_BATCH),
        });
        payload.resolveOffset(lastOffset);
        from = end;
      } catch (error) {
        // Retried here, because a throw would cost the whole group a rebalance for every failed attempt.
        this.options.logger.warn(
          { topic: topicName, cause: causeOf(error) },
          'A batch failed and will be retried',
        );
        await sleep(RETRY_MS);
      }
      await payload.heartbeat();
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
