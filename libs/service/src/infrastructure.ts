import type { ServiceName } from '#contracts';
import { connectPostgres, KafkaTransport, type Connections, type Transport } from '#eventing';
import { readSettings, type Environment } from '#settings';
import type { Logger } from './telemetry/logger.js';
import { kafkaOptionsFrom } from './kafka/options.js';
import { DatabaseSettings } from './settings/common.js';

/** Where a service keeps its data and how its events travel: all that differs between `outlay up` and `outlay serve`. */
export interface Infrastructure {
  connections(schema: string): Connections;
  transport(service: ServiceName, logger: Logger): Transport;
  /** As in `ServiceStore`. */
  readonly distrustsDumps?: boolean;
}

export function schemaOf(service: ServiceName): string {
  return service.replaceAll('-', '_');
}

export function postgresFrom(environment: Environment): Infrastructure['connections'] {
  const options = readSettings(DatabaseSettings, environment);
  return (schema) => connectPostgres(options, schema);
}

export function kafkaFrom(
  environment: Environment,
): (service: ServiceName, logger: Logger) => KafkaTransport {
  const options = kafkaOptionsFrom(environment);
  return (service, logger) => new KafkaTransport(options, service, logger);
}
