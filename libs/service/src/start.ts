import 'reflect-metadata';
import { once } from 'node:events';
import { createServer as createHttpServer, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Type } from '@nestjs/common';
import type { NestFastifyApplication } from '@nestjs/platform-fastify';
import { sourceOf } from '#contracts';
import {
  checkFitness,
  Consumer,
  Consumption,
  Database,
  Journal,
  Keyring,
  Loop,
  Relay,
  type ServiceStore,
} from '#eventing';
import { SETTINGS, type ServiceDefinition, type ServiceSettings } from './definition.js';
import { addEventingMetrics } from './eventing-metrics.js';
import { createServer } from './http/server.js';
import type { Infrastructure } from './infrastructure.js';
import { createLogger, Logger } from './logger.js';
import { closeServiceStore, openServiceStore, readServiceSettings } from './maintenance.js';
import { Metrics } from './metrics.js';
import type { Environment, SettingsSpec } from './settings/setting.js';
import { Tracing } from './tracing.js';
import { Vitals } from './vitals.js';
import { Workers } from './workers.js';

export interface RunningService {
  readonly url: string;
  get<Provided>(provider: Type<Provided>): Provided;
  /** Finishes the requests and rounds in progress, then closes everything. */
  stop(): Promise<void>;
}

/** Aborts when the service begins to stop, so that long waits can end early. */
export class Shutdown extends AbortController {}

const FITNESS_INTERVAL_MS = 1_000;
const HOUR_MS = 3_600_000;

export async function startService(
  definition: ServiceDefinition,
  environment: Environment,
  infrastructure: Infrastructure,
  givenLogger?: Logger,
): Promise<RunningService> {
  const settings = readServiceSettings(definition, environment);
  const logger = givenLogger ?? createLogger(definition.name, settings.logLevel);
  const store = await openServiceStore(definition, settings, infrastructure, logger);
  const service = new Service(
    definition,
    settings,
    store,
    logger,
    await Tracing.open(definition.name, settings.otlpUrl),
  );
  try {
    return await service.start();
  } catch (error) {
    await service.stop();
    throw error;
  }
}

class Service {
  private readonly vitals: Vitals;
  private readonly workers: Workers;
  private readonly metrics: Metrics;
  private readonly shutdown = new Shutdown();
  private readonly guard: Loop;
  private app: NestFastifyApplication | undefined;
  private consumer: Consumer | undefined;
  private metricsServer: Server | undefined;

  constructor(
    private readonly definition: ServiceDefinition,
    private readonly settings: ServiceSettings<SettingsSpec>,
    private readonly store: ServiceStore,
    private readonly logger: Logger,
    private readonly tracing: Tracing,
  ) {
    this.vitals = new Vitals(store.database);
    this.workers = new Workers(logger, () => this.vitals.fitness.state === 'fit');
    this.metrics = new Metrics(definition.name);
    this.guard = new Loop('Checking the database', FITNESS_INTERVAL_MS, () => this.followFitness(), logger);
  }

  async start(): Promise<RunningService> {
    const { definition, settings, store, logger, vitals } = this;
    const providers = [
      { provide: SETTINGS, useValue: settings },
      { provide: Database, useValue: store.database },
      { provide: Journal, useValue: this.openJournal() },
      { provide: Consumption, useValue: new Consumption(store) },
      { provide: Keyring, useValue: store.keyring },
      { provide: Logger, useValue: logger },
      { provide: Metrics, useValue: this.metrics },
      { provide: Tracing, useValue: this.tracing },
      { provide: Workers, useValue: this.workers },
      { provide: Shutdown, useValue: this.shutdown },
    ];
    const app = (this.app = await createServer(definition, {
      providers,
      keyring: store.keyring,
      vitals,
      logger,
    }));
    await app.init();
    this.prepareConsumer(app);
    await this.followFitness();
    this.guard.start();
    await this.serveMetrics();
    await app.listen(settings.port, settings.host);
    const { port } = app.getHttpServer().address() as AddressInfo;
    const url = `http://${settings.host.includes(':') ? `[${settings.host}]` : settings.host}:${port}`;
    logger.info({ url }, 'Listening');
    return { url, get: (provider) => app.get(provider), stop: () => this.drain() };
  }

  private openJournal(): Journal {
    const relay = new Relay(this.store.database, this.store.transport);
    const publishing = this.workers.every('Publishing', 1_000, () => relay.publishBatch());
    return new Journal({
      source: sourceOf(this.settings.deployment, this.definition.name),
      signingKey: this.settings.signingKey,
      projection: this.definition.projection,
      onCommitted: () => publishing.wake(),
    });
  }

  private prepareConsumer(app: NestFastifyApplication): void {
    const { subscription } = this.definition;
    if (!subscription) return;
    const { database, keyring } = this.store;
    const handler = app.get(subscription.handler);
    const consumer = new Consumer({
      database,
      keyring,
      interest: subscription,
      handler,
      logger: this.logger,
    });
    this.workers.every('Replaying set-aside messages', 2_000, () => consumer.replayRequested());
    this.workers.every('Pruning the inbox', HOUR_MS, () => consumer.pruneInbox());
    this.consumer = consumer;
  }

  /** A halted service leaves its consumer group, so that `outlay recover` can rewind it. */
  private async followFitness(): Promise<void> {
    const { vitals, consumer, store } = this;
    const before = vitals.fitness;
    const fitness = (vitals.fitness = await checkFitness(store));
    if (fitness.state === 'fit') {
      if (consumer)
        vitals.subscription ??= store.transport.subscribe(store.consumedTopics, (batch) =>
          consumer.consume(batch),
        );
      if (before.state !== 'fit') this.workers.wakeAll();
      return;
    }
    if (before.state === 'fit' || before.reason !== fitness.reason)
      this.logger.error({ reason: fitness.reason }, 'Halted');
    await vitals.subscription?.stop();
    vitals.subscription = undefined;
  }

  private async serveMetrics(): Promise<void> {
    const { metricsPort, host } = this.settings;
    if (metricsPort === undefined) return;
    addEventingMetrics(this.metrics, this.store, this.vitals);
    this.metrics.includeProcessMetrics();
    const { registry } = this.metrics;
    this.metricsServer = createHttpServer((request, response) => {
      if (request.url !== '/metrics') return void response.writeHead(404).end();
      registry.metrics().then(
        (text) => response.writeHead(200, { 'content-type': registry.contentType }).end(text),
        () => response.writeHead(500).end(),
      );
    });
    await once(this.metricsServer.listen(metricsPort, host), 'listening');
  }

  private async drain(): Promise<void> {
    this.vitals.draining = true;
    await sleep(this.settings.drainMs);
    await this.stop();
    this.logger.info({}, 'Stopped');
  }

  async stop(): Promise<void> {
    this.shutdown.abort();
    await this.app?.getHttpAdapter().close();
    await this.guard.stop();
    await Promise.all([this.vitals.subscription?.stop(), this.workers.stop()]);
    await this.app?.close();
    this.metricsServer?.close().closeAllConnections();
    await this.tracing.close();
    await closeServiceStore(this.store);
  }
}
