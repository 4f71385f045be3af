import type { ServiceName } from '#contracts';
import {
  connectPostgres,
  KafkaTransport,
  type Connections,
  type KafkaOptions,
  type Transport,
} from '#eventing';
import type { Logger } from './telemetry/logger.js';
import { DATABASE_SETTINGS, KAFKA_SETTINGS } from './settings/common.js';
import { readSettings, SettingsError, type Environment } from './settings/setting.js';

/** Where a service keeps its data and how its events travel: all that differs between `outlay up` and `outlay serve`. */
export interface Infrastructure {
  connections(schema: string): Connections;
  transport(service: ServiceName, logger: Logger): Transport;
}

export function schemaOf(service: ServiceName): string {
  return service.replaceAll('-', '_');
}

export function postgresFrom(environment: Environment): Infrastructure['connections'] {
  const options = readSettings(DATABASE_SETTINGS, environment);
  return (schema) => connectPostgres(options, schema);
}

export function kafkaOptionsFrom(environment: Environment): KafkaOptions {
  const { brokers, tls, ca, saslMechanism, username, password, ...rest } = readSettings(
    KAFKA_SETTINGS,
    environment,
  );
  if ((username === undefined) !== (password === undefined)) {
    throw new SettingsError(['OUTLAY_KAFKA_USERNAME and OUTLAY_KAFKA_PASSWORD must be set together']);
  }
  const sasl = username && password ? { mechanism: saslMechanism as 'plain', username, password } : undefined;
  return { ...rest, connection: { brokers, ssl: ca ? { ca } : tls, sasl } };
}

export function kafkaFrom(environment: Environment): Infrastructure['transport'] {
  const options = kafkaOptionsFrom(environment);
  return (service, logger) => new KafkaTransport(options, service, logger);
}
