import type { Command } from 'commander';
import type { Setting } from '#service';
import { loadService, SERVICE_NAMES } from '../services.js';
import { report, type JsonOption } from '../terminal.js';

export function addSettings(program: Command): void {
  program
    .command('settings')
    .description("list the services' settings, as Markdown")
    .option('--json', 'print JSON')
    .action(list);
}

async function list(options: JsonOption): Promise<void> {
  const { COMMON_SETTINGS, DATABASE_SETTINGS, KAFKA_SETTINGS } = await import('#service');
  const groups: Record<string, Setting<unknown>[]> = {
    'Every service': [COMMON_SETTINGS, DATABASE_SETTINGS, KAFKA_SETTINGS].flatMap((spec) =>
      Object.values<Setting<unknown>>(spec),
    ),
  };
  for (const service of SERVICE_NAMES) groups[service] = Object.values((await loadService(service)).settings);
  groups['outlay serve all'] = Object.values(
    (await import('../single-process/settings.js')).SINGLE_PROCESS_SETTINGS,
  );
  report(
    options,
    groups,
    ...Object.entries(groups).flatMap(([heading, settings]) => [
      `### ${heading}`,
      '',
      ...tableOf(settings),
      '',
    ]),
  );
}

function tableOf(settings: readonly Setting<unknown>[]): string[] {
  const defaultOf = ({ whenUnset }: Setting<unknown>): string =>
    whenUnset === 'required' ? 'Required' : whenUnset === 'optional' ? 'Unset' : `\`${whenUnset.default}\``;
  return [
    '| Variable | Default | Meaning |',
    '| --- | --- | --- |',
    ...settings.map((each) => `| \`${each.name}\` | ${defaultOf(each)} | ${each.about} |`),
  ];
}
