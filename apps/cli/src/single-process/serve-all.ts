import { SERVICES } from '#contracts';
import { createLogger, postgresFrom, readServiceSettings, type Environment } from '#service';
import { requireSettings } from '../served.js';
import { loadService } from '../services.js';
import { openSharedInfrastructure } from './infrastructure.js';
import { NO_ADDRESSES, startServices } from './services.js';
import { SingleProcessSettings } from './settings.js';

/** Starts every service in this process, which writes no file, and gives what stops them. */
export async function serveAll(environment: Environment): Promise<() => Promise<void>> {
  const single = new SingleProcessSettings(environment);
  const definitions = await Promise.all(SERVICES.map(loadService));
  requireSettings(
    definitions.flatMap((definition) => {
      const own = { ...NO_ADDRESSES, ...single.settingsOf(definition.name) };
      return [() => postgresFrom(own), () => readServiceSettings(definition, own)];
    }),
  );
  const infrastructure = await openSharedInfrastructure(single, createLogger('all', 'warn'));
  const closers = [() => infrastructure.close()];
  const stop = async (): Promise<void> => {
    for (const close of closers.splice(0).reverse()) await close();
  };
  try {
    await startServices({
      settingsOf: (service) => single.settingsOf(service),
      infrastructureOf: (service) => infrastructure.of(service),
      loggerFor: createLogger,
      onStarted: (close) => closers.push(close),
    });
  } catch (error) {
    await stop();
    throw error;
  }
  return stop;
}
