import {
  Global,
  Inject,
  Module,
  type DynamicModule,
  type OnApplicationShutdown,
  type Provider,
} from '@nestjs/common';
import { APP_FILTER } from '@nestjs/core';
import { sourceOf } from '#contracts';
import { ConsumerLag, Database, EventStore, Keyring, type ServiceStore } from '#eventing';
import { SERVICE_DEFINITION, SERVICE_STORE, SETTINGS, type ServiceDefinition } from './definition.js';
import { EventTransportStrategy } from './events/event-transport.strategy.js';
import { HolesService } from './events/holes.service.js';
import { OutboxWorker } from './events/outbox.worker.js';
import { TopicWatchWorker } from './events/topic-watch.worker.js';
import { ClockWorker } from './health/clock.worker.js';
import { FailoverRecovery } from './health/failover-recovery.js';
import { HealthController } from './health/health.controller.js';
import { RestoreMonitor } from './health/restore-monitor.js';
import { Shutdown } from './health/shutdown.js';
import { BodyParser } from './http/body-parser.js';
import { ProblemFilter } from './http/problem.filter.js';
import { RequestHooks } from './http/request-hooks.js';
import type { Infrastructure } from './infrastructure.js';
import { closeServiceStore, openServiceStore } from './maintenance.js';
import { repeating } from './polling-worker.js';
import type { CommonSettings } from './settings/common.js';
import { Logger } from './telemetry/logger.js';
import { MetricsServer } from './telemetry/metrics-server.js';
import { Metrics } from './telemetry/metrics.js';
import { Tracing } from './telemetry/tracing.js';

export interface PlatformOptions {
  readonly definition: ServiceDefinition;
  readonly settings: CommonSettings;
  readonly infrastructure: Infrastructure;
  readonly logger: Logger;
}

/** What every service has. Being global, it starts before the other modules and stops after them. */
@Global()
@Module({
  controllers: [HealthController],
  providers: [
    { provide: APP_FILTER, useClass: ProblemFilter },
    { provide: Database, inject: [SERVICE_STORE], useFactory: (store: ServiceStore) => store.database },
    { provide: Keyring, inject: [SERVICE_STORE], useFactory: (store: ServiceStore) => store.keyring },
    {
      provide: ConsumerLag,
      inject: [SERVICE_STORE],
      useFactory: (store: ServiceStore) => new ConsumerLag(store),
    },
    BodyParser,
    ClockWorker,
    repeating('Replaying set-aside messages', 2_000, EventTransportStrategy, (events) =>
      events.replayDeadLetters(),
    ),
    EventTransportStrategy,
    FailoverRecovery,
    HolesService,
    MetricsServer,
    OutboxWorker,
    RequestHooks,
    RestoreMonitor,
    Shutdown,
    TopicWatchWorker,
  ],
  exports: [ClockWorker, ConsumerLag, Database, HolesService, Keyring, RestoreMonitor, Shutdown],
})
export class PlatformModule implements OnApplicationShutdown {
  constructor(
    @Inject(SERVICE_STORE) private readonly store: ServiceStore,
    private readonly tracing: Tracing,
  ) {}

  static forRoot({ definition, settings, infrastructure, logger }: PlatformOptions): DynamicModule {
    const providers: Provider[] = [
      { provide: SERVICE_DEFINITION, useValue: definition },
      { provide: SETTINGS, useValue: settings },
      { provide: Logger, useValue: logger },
      {
        provide: SERVICE_STORE,
        useFactory: () => openServiceStore(definition, settings, infrastructure, logger),
      },
      { provide: Metrics, useFactory: () => new Metrics(definition.name) },
      { provide: Tracing, useFactory: () => Tracing.open(definition.name, settings.otlpUrl) },
      {
        provide: EventStore,
        inject: [OutboxWorker, TopicWatchWorker],
        useFactory: (outbox: OutboxWorker, topics: TopicWatchWorker) =>
          new EventStore({
            source: sourceOf(settings.deployment, definition.name),
            signingKey: settings.signingKey,
            projection: definition.projection,
            onCommitted: () => outbox.wake(),
            maxMessageBytes: () => topics.maxMessageBytes,
            isDeferred: definition.isDeferred,
          }),
      },
    ];
    return { module: PlatformModule, providers, exports: providers };
  }

  /** Nest calls a module's own hook after those of its providers, so no worker is left to need the database. */
  async onApplicationShutdown(): Promise<void> {
    await this.tracing.close();
    await closeServiceStore(this.store);
  }
}
