import { setFlagsFromString } from 'node:v8';
import { Argument, type Command } from 'commander';
import type { ServiceName } from '#contracts';
import { messageOf, UsageError } from '../failure.js';
import { loadService, SERVICE_NAMES } from '../services.js';
import { shutDown, stopRequested } from '../signals.js';
import { print } from '../terminal.js';

export function addServe(program: Command): void {
  program
    .command('serve')
    .description(
      'run one service on Postgres and Kafka, or "all" in one process on Postgres alone, with settings from OUTLAY_* variables',
    )
    .addArgument(new Argument('<service>').choices([...SERVICE_NAMES, 'all', 'paypal-simulator']))
    .option('--json', 'accepted for uniformity: logs are always JSON')
    .action(async (name: ServiceName | 'all' | 'paypal-simulator') => {
      const stopping = stopRequested();
      const stop = await (name === 'paypal-simulator' ? serveSimulator() : serve(name));
      // On a machine with much memory, V8 would let the heap grow to four times what is alive before it collects.
      // It is set after the start, because V8 refuses code that was cached under other flags.
      setFlagsFromString('--heap-growing-percent=60');
      await stopping;
      await shutDown(stop);
    });
}

async function serve(name: ServiceName | 'all'): Promise<() => Promise<void>> {
  if (name === 'all') return (await import('../single-process/serve-all.js')).serveAll(process.env);
  const { startService } = await import('#service');
  const { servedInfrastructure } = await import('../served.js');

  const definition = await loadService(name);
  const service = await startService(definition, process.env, servedInfrastructure(definition, process.env));
  return () => service.stop();
}

async function serveSimulator(): Promise<() => Promise<void>> {
  const { simulatorOptionsFromEnv, startSimulator } = await import('#paypal-simulator');
  let options;
  try {
    options = simulatorOptionsFromEnv(process.env);
  } catch (error) {
    throw new UsageError(messageOf(error));
  }
  const simulator = await startSimulator(options);
  print(
    JSON.stringify({
      level: 'info',
      time: new Date(),
      service: 'paypal-simulator',
      url: simulator.url,
      msg: 'Listening',
    }),
  );
  return () => simulator.close();
}
