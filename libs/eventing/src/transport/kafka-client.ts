import { createRequire } from 'node:module';
import kafkajs, { type Kafka, type KafkaConfig } from 'kafkajs';
import type { EventingLogger } from '../logger.js';
import { registerCodecs } from './kafka-codecs.js';

export type KafkaConnection = Pick<KafkaConfig, 'ssl' | 'sasl'> & { readonly brokers: string[] };

interface RequestQueue {
  readonly pending: readonly unknown[];
  readonly throttledUntil: number;
  scheduleCheckPendingRequests: (this: RequestQueue) => void;
}

// kafkajs 2.2.4 wakes each idle connection every millisecond, which costs 8% of a core (tulios/kafkajs 1704).
const { prototype: queue } = createRequire(import.meta.url)('kafkajs/src/network/requestQueue') as {
  prototype: RequestQueue;
};
const schedule = queue.scheduleCheckPendingRequests;
queue.scheduleCheckPendingRequests = function () {
  if (this.pending.length > 0 || this.throttledUntil > Date.now()) schedule.call(this);
};

registerCodecs();

export function createKafka(connection: KafkaConnection, clientId: string, logger: EventingLogger): Kafka {
  return new kafkajs.Kafka({
    ...connection,
    clientId,
    connectionTimeout: 5_000,
    requestTimeout: 30_000,
    // Few retries here: the loops above retry for ever, and they know when to stop.
    retry: { retries: 3, initialRetryTime: 150, maxRetryTime: 1_000, factor: 0.2, multiplier: 2 },
    logLevel: kafkajs.logLevel.WARN,
    logCreator: () => (entry) => logger.debug({ component: entry.namespace }, entry.log.message),
  });
}
