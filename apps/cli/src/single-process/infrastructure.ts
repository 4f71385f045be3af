import type { ServiceName } from '#contracts';
import {
  CommonSettings,
  kafkaFrom,
  postgresFrom,
  readSettings,
  type Infrastructure,
  type Logger,
} from '#service';
import { openBus } from './bus.js';
import { isSet, type SingleProcessSettings } from './settings.js';

export interface SharedInfrastructure {
  of(service: ServiceName): Infrastructure;
  close(): Promise<void>;
}

/** Each service has its own connections. Events pass through the database, as the gateway's role, unless brokers are set. */
export async function openSharedInfrastructure(
  single: SingleProcessSettings,
  logger: Logger,
): Promise<SharedInfrastructure> {
  const gateway = single.settingsOf('gateway');
  const bus = isSet(gateway, 'OUTLAY_KAFKA_BROKERS')
    ? undefined
    : await openBus(
        postgresFrom(gateway),
        readSettings(CommonSettings, gateway, ['migrateOnStart']).migrateOnStart,
        logger,
      );
  return {
    of: (service) => ({
      connections: postgresFrom(single.settingsOf(service)),
      transport: bus?.transport ?? kafkaFrom(single.settingsOf(service)),
      distrustsDumps: bus !== undefined,
    }),
    close: async () => bus?.close(),
  };
}
