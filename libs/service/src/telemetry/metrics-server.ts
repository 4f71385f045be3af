import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import { Inject, Injectable, type OnApplicationBootstrap, type OnApplicationShutdown } from '@nestjs/common';
import { collectDefaultMetrics } from 'prom-client';
import { ConsumerLag, countDeadLetters, Database, listHoles, outboxState } from '#eventing';
import { SETTINGS } from '../definition.js';
import { RestoreMonitor } from '../health/restore-monitor.js';
import type { CommonSettings } from '../settings/common.js';
import { Metrics } from './metrics.js';

/** Serves `/metrics` on a port of its own, which no ingress exposes. */
@Injectable()
export class MetricsServer implements OnApplicationBootstrap, OnApplicationShutdown {
  private server: Server | undefined;

  constructor(
    @Inject(SETTINGS) private readonly settings: CommonSettings,
    private readonly metrics: Metrics,
    private readonly database: Database,
    private readonly consumerLag: ConsumerLag,
    private readonly restoreMonitor: RestoreMonitor,
  ) {}

  async onApplicationBootstrap(): Promise<void> {
    const { metricsPort, host, metricsHost = host } = this.settings;
    if (metricsPort === undefined) return;
    this.addEventingGauges();
    const { registry } = this.metrics;
    // The event-loop probe costs wake-ups, so it runs only where metrics are served.
    collectDefaultMetrics({ register: registry, eventLoopMonitoringPrecision: 100 });
    this.server = createServer((request, response) => {
      if (request.url !== '/metrics') return void response.writeHead(404).end();
      registry.metrics().then(
        (text) => response.writeHead(200, { 'content-type': registry.contentType }).end(text),
        () => response.writeHead(500).end(),
      );
    });
    await once(this.server.listen(metricsPort, metricsHost), 'listening');
  }

  onApplicationShutdown(): void {
    this.server?.close().closeAllConnections();
  }

  private addEventingGauges(): void {
    const { metrics, database } = this;
    metrics.gauge(
      'outlay_outbox_events',
      'Events waiting to be published.',
      async () => (await outboxState(database)).events,
    );
    metrics.gauge(
      'outlay_outbox_age_seconds',
      'How long the oldest unpublished event has waited.',
      async () => (await outboxState(database)).ageSeconds,
    );
    metrics.gauge('outlay_set_aside_messages', 'Messages that could not be read or applied.', () =>
      countDeadLetters(database),
    );
    metrics.gauge('outlay_consumer_lag_messages', 'Messages that the consumer group has yet to take.', () =>
      this.consumerLag.ofGroup(),
    );
    metrics.gauge(
      'outlay_consumer_holes',
      'Topics that dropped unread messages, which have not been fetched again yet.',
      async () => (await listHoles(database)).length,
    );
    metrics.gauge('outlay_halted', '1 while the database is, or may be, a restored backup.', () =>
      Number(!this.restoreMonitor.isFit),
    );
  }
}
