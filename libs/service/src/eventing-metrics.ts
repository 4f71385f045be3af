import { countSetAside, offsetIn, outboxState, type ServiceStore } from '#eventing';
import type { Metrics } from './metrics.js';
import type { Vitals } from './vitals.js';

export function addEventingMetrics(metrics: Metrics, store: ServiceStore, vitals: Vitals): void {
  const { database } = store;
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
    countSetAside(database),
  );
  metrics.gauge('outlay_consumer_lag_messages', 'Messages that the consumer group has yet to take.', () =>
    lagOf(store),
  );
  metrics.gauge('outlay_halted', '1 while the database is, or may be, a restored backup.', () =>
    Number(vitals.fitness.state !== 'fit'),
  );
}

async function lagOf({ transport, consumedTopics }: ServiceStore): Promise<number> {
  const [committed, ranges] = await Promise.all([
    transport.committed(consumedTopics),
    transport.ranges(consumedTopics),
  ]);
  return ranges.reduce(
    (lag, range) => lag + Math.max(0, range.high - Math.max(range.low, offsetIn(committed, range))),
    0,
  );
}
