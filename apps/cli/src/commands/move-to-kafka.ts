import type { Command } from 'commander';
import { printError, report, type JsonOption } from '../terminal.js';

export function addMoveToKafka(program: Command): void {
  program
    .command('move-to-kafka')
    .description(
      'move a stopped "outlay serve all" to Kafka, as the database\'s owner, so that the five services can take over',
    )

    .option('--json', 'print JSON')
    .action(move);
}

async function move(options: JsonOption): Promise<void> {
  const { moveToKafka } = await import('../single-process/move.js');
  const { SingleProcessSettings } = await import('../single-process/settings.js');
  const single = new SingleProcessSettings(process.env);
  const events = await moveToKafka({
    owner: single.ownerSettings(),
    settingsOf: (service) => single.settingsOf(service),
    rolePrefix: single.rolePrefix,
    onProgress: printError,
  });
  report(
    options,
    { events: events ?? null },
    ...Object.entries(events ?? {}).map(([service, count]) => `${service}: ${count} events published`),
    `The events ${events ? 'are now' : 'were already'} on Kafka. Start the five services with "outlay serve".`,
  );
}
