import kafkajs, { type Kafka, type KafkaConfig } from 'kafkajs';
import type { EventingLogger } from '../logger.js';
import './kafka-codecs.js';
import './kafka-patches.js';

export type KafkaConnection = Pick<KafkaConfig, 'ssl' | 'sasl'> & { readonly brokers: string[] };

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
