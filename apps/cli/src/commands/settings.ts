import type { Command } from 'commander';
import type { SettingDescription, SettingsClass } from '#settings';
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
  const { describeSettings } = await import('#settings');
  const { CommonSettings, DatabaseSettings, KafkaSettings } = await import('#service');
  const rowsOf = (type: SettingsClass): SettingDescription[] => [...describeSettings(type).values()];
  const common = [CommonSettings, DatabaseSettings, KafkaSettings].flatMap(rowsOf);
  const groups: Record<string, SettingDescription[]> = { 'Every service': common };
  for (const service of SERVICE_NAMES)
    groups[service] = rowsOf((await loadService(service)).settings).filter(
      (row) => !common.some(({ name }) => name === row.name),
    );
  groups['outlay serve all'] = rowsOf((await import('../single-process/settings.js')).ServeAllSettings);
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

function tableOf(settings: readonly SettingDescription[]): string[] {
  const defaultOf = ({ whenUnset }: SettingDescription): string =>
    whenUnset === 'required' ? 'Required' : whenUnset === 'optional' ? 'Unset' : `\`${whenUnset.default}\``;
  return [
    '| Variable | Default | Meaning |',
    '| --- | --- | --- |',
    ...settings.map((each) => `| \`${each.name}\` | ${defaultOf(each)} | ${each.about} |`),
  ];
}
