import { Inject, Injectable } from '@nestjs/common';
import { Server, type CustomTransportStrategy } from '@nestjs/microservices';
import { lastValueFrom } from 'rxjs';
import type { Topic } from '#contracts';
import {
  Consumer,
  type EventFilter,
  type EventHandler,
  type ServiceStore,
  type Subscription,
} from '#eventing';
import { SERVICE_DEFINITION, SERVICE_STORE, type ServiceDefinition } from '../definition.js';
import { RestoreMonitor } from '../health/restore-monitor.js';
import { Logger } from '../telemetry/logger.js';

/**
 * Brings events to `@EventPattern(topic, filter)` handlers, from Kafka or the database alike. `@Payload()` is a batch of
 * verified events, and `@Ctx()` the transaction that moves the offsets past them.
 *
 * Nest's own Kafka transport parses values, which destroys signed bytes; takes one message at a time; and can
 * acknowledge a message whose handler failed.
 */
@Injectable()
export class EventTransportStrategy extends Server implements CustomTransportStrategy {
  readonly consumer: Consumer;
  subscription: Subscription | undefined;
  private readonly handlers = new Map<Topic, EventHandler>();
  private isListening = false;

  constructor(
    @Inject(SERVICE_STORE) private readonly store: ServiceStore,
    @Inject(SERVICE_DEFINITION) private readonly definition: ServiceDefinition,
    private readonly restoreMonitor: RestoreMonitor,
    logger: Logger,
  ) {
    super();
    this.consumer = new Consumer({ ...store, handlers: this.handlers, logger });
    restoreMonitor.onChange(() => this.updateSubscription());
  }

  async listen(started: (error?: Error) => void): Promise<void> {
    const patterns = [...this.getHandlers()].flatMap(([topic, handler]) =>
      handler.next ? [topic, topic] : [topic],
    );
    if (patterns.toSorted().join() !== this.store.consumedTopics.toSorted().join())
      return started(
        new Error(
          `${this.store.service} needs one @EventPattern for each consumed topic, and has: ${patterns.join(', ')}`,
        ),
      );
    for (const [topic, handler] of this.getHandlers()) {
      this.handlers.set(topic as Topic, {
        ...(handler.extras as EventFilter),
        handle: async (events, tx) => {
          await lastValueFrom(this.transformToObservable(await handler(events, tx)), {
            defaultValue: undefined,
          });
        },
      });
    }
    this.isListening = true;
    await this.updateSubscription();
    started();
  }

  async replayDeadLetters(): Promise<boolean> {
    return this.subscription !== undefined && this.consumer.replayDeadLetters();
  }

  close(): Promise<void> {
    this.isListening = false;
    return this.updateSubscription();
  }

  /** A halted service leaves its consumer group, so that `outlay recover` can rewind it. */
  private async updateSubscription(): Promise<void> {
    const { transport, consumedTopics } = this.store;
    if (this.isListening && this.restoreMonitor.isFit) {
      this.subscription ??= transport.subscribe(
        consumedTopics,
        (batch) => this.consumer.consume(batch),
        this.definition.consumerGatherMs,
      );
    } else {
      await this.subscription?.stop();
      this.subscription = undefined;
    }
  }

  on(): never {
    throw new Error('This transport emits no status events');
  }

  unwrap<Underlying>(): Underlying {
    return this.store.transport as Underlying;
  }
}
