import { pipeline } from 'node:stream/promises';
import { Option, type Command } from 'commander';
import { API } from '#api';
import type { Spend } from '#contracts';
import { UsageError } from '../failure.js';
import { saveAnswer } from '../files.js';
import { Gateway } from '../gateway.js';
import { formatOf, FORMATS, type Format } from '../reconcile/download.js';
import { periodOf, withPeriodOptions, type PeriodOptions } from '../reconcile/period.js';
import { report, section, table } from '../terminal.js';

type Options = PeriodOptions & {
  by?: string;
  currency?: string;
  unusual?: boolean;
  out?: string;
  format?: Format;
};

export function addSpend(program: Command): void {
  withPeriodOptions(program.command('spend'))
    .summary('what was spent, refused and held')
    .description('add up a period, by default this month')
    .option(
      '--by <keys>',
      'any of agent, mandate, task, payee, intent, audience, day, month and metadata.KEY, with commas',
    )
    .option('--currency <code>', "convert spending, at each payment's own rate or else its day's")
    .option('--unusual', 'also list what is unusual about the largest payments')
    .option('--out <file>', 'a .csv, .xlsx or .json file')
    .addOption(new Option('--format <format>', "by default the file's ending").choices(FORMATS))
    .action(spend);
}

async function spend(options: Options): Promise<void> {
  const { by, currency, unusual, out } = options;
  const format = options.format ?? (out === undefined ? undefined : formatOf(out));
  const query = {
    ...periodOf(options),
    by,
    currency: currency?.toUpperCase(),
    unusual: unusual ? ('true' as const) : undefined,
    format,
  };
  const [gateway, call] = [Gateway.from(options), API.spend.report({ query })];
  if (format === undefined) {
    const answer = await gateway.send(call);
    return report(options, answer, describeSpend(answer));
  }
  if (out === undefined && process.stdout.isTTY) throw new UsageError('Name a file with --out.');
  const response = await gateway.open(call);
  if (out === undefined) return pipeline(response.body ?? [], process.stdout);
  await saveAnswer(out, response);
  report(options, { file: out }, `The report is in ${out}.`);
}

function describeSpend({
  from,
  to,
  timeZone,
  by,
  items,
  unconverted,
  refusals,
  holds,
  unusual,
}: Spend): string[] {
  const tableOf = (rows: readonly Record<string, unknown>[], ...columns: string[]): string[] => {
    const cellsOf = (row: (typeof rows)[number]): string[] =>
      [...by, ...columns].map((column) => String((row[column] as string | number | null) ?? '-'));
    const header = [...by, ...columns].map((column) => column.replace(/Seconds$/, ' seconds').toUpperCase());
    return rows.length === 0 ? [] : table([header, ...rows.map(cellsOf)]);
  };
  const sums = ['count', 'amount', 'currency'];
  return [
    `From ${from} to ${to}, with days in ${timeZone}`,
    ...section('Spent', items.length > 0 ? tableOf(items, ...sums, 'fees') : ['Nothing.']),
    ...section('Spent besides, with no rate to convert it', tableOf(unconverted, ...sums, 'fees')),
    ...section('Refused', tableOf(refusals, 'rule', 'reason', ...sums)),
    ...section(
      'Held',
      tableOf(
        holds,
        ...sums,
        'approved',
        'rejected',
        'open',
        'unanswered',
        'medianSeconds',
        'longestSeconds',
      ),
    ),
    ...section(
      'Unusual',
      unusual?.flatMap(({ id, agent, payee, amount, currency, facts }) => [
        `${id}: ${amount} ${currency} from ${agent} to ${payee}`,
        ...facts.map(({ message }) => `  ${message}`),
      ]) ?? [],
    ),
  ];
}
