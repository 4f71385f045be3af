import { InvalidArgumentError, Option, type Command } from 'commander';
import { UsageError } from '../failure.js';
import { withGatewayOptions, type GatewayOptions } from '../gateway.js';

type Period = Pick<PeriodOptions, 'from' | 'to' | 'timeZone'>;

export interface PeriodOptions extends GatewayOptions {
  readonly month?: { readonly from: string; readonly to: string };
  readonly from?: string;
  readonly to?: string;
  readonly timeZone?: string;
}

function asDays(month: string): PeriodOptions['month'] {
  if (!/^\d{4}-(0[1-9]|1[0-2])$/.test(month))
    throw new InvalidArgumentError('It must be a month, such as 2027-01.');
  const lastDay = new Date(Date.UTC(Number(month.slice(0, 4)), Number(month.slice(5)), 0)).getUTCDate();
  return { from: `${month}-01`, to: `${month}-${lastDay}` };
}

export function withPeriodOptions(command: Command): Command {
  return withGatewayOptions(
    command
      .addOption(new Option('--month <yyyy-mm>', 'a whole month').argParser(asDays).conflicts(['from', 'to']))
      .option('--from <day>', 'the first day, such as 2027-01-01, or an instant')
      .option('--to <day>', 'the last day, or an instant, which is left out')
      .option(
        '--time-zone <zone>',
        'the zone of whole days, such as Europe/Berlin (default: the accounting zone, or else UTC)',
      ),
  );
}

export const periodOf = ({ month, from, to, timeZone }: PeriodOptions): Period => ({
  from,
  to,
  timeZone,
  ...month,
});

export function namedPeriodOf(options: PeriodOptions): Period & Record<'from' | 'to', string> {
  const { from, to, timeZone } = periodOf(options);
  if (from === undefined || to === undefined)
    throw new UsageError('Name the period with --month, or with --from and --to.');
  return { from, to, timeZone };
}
