import type { Command } from 'commander';
import { API } from '#api';
import type { Rates, RatesRequest, RatesSet } from '#contracts';
import { Gateway, GatewayError, withGatewayOptions, type GatewayOptions } from '../gateway.js';
import { report, section, table } from '../terminal.js';

type SetOptions = GatewayOptions & { confirm?: boolean; day?: string };

const IN_ONE_CALL = 1_000;
const CONFIRM = 'take a rate that is more than a tenth from the last';

export function addRate(program: Command): void {
  const rate = program
    .command('rate')
    .description('set the rates at which payments count in shared budgets of other currencies');
  withGatewayOptions(rate.command('set <from> <to> <rate>'))
    .description('say what one of FROM is worth in TO, as in: USD EUR 0.9215')
    .option('--day <day>', 'today in UTC by default')
    .option('--confirm', CONFIRM)
    .action(async (from: string, to: string, value: string, { day, confirm, ...options }: SetOptions) => {
      const body = { from: from.toUpperCase(), to: to.toUpperCase(), rate: value, day, confirm };
      const set = await send(Gateway.from(options), body);
      report(options, set, describeRates(set));
    });
  withGatewayOptions(rate.command('import <file>'))
    .description("take the European Central Bank's daily or historical file, as XML, CSV or zip")
    .option('--confirm', CONFIRM)
    .action(importFile);
  withGatewayOptions(rate.command('list'))
    .description('list the rates in force')
    .action(async (options: GatewayOptions) => {
      const rates = await Gateway.from(options).send(API.rates.list());
      report(options, rates, describeRates(rates));
    });
}

function send(gateway: Gateway, body: RatesRequest): Promise<RatesSet> {
  return gateway.send(API.rates.set({ body })).catch((error: unknown) => {
    if (!(error instanceof GatewayError && error.problem.type.endsWith(':rate-needs-confirming')))
      throw error;
    throw new GatewayError({ ...error.problem, detail: `${error.message} To do so, add --confirm.` });
  });
}

async function importFile(file: string, { confirm, ...options }: SetOptions): Promise<void> {
  const gateway = Gateway.from(options);
  const { readEcbFile } = await import('../rates/ecb-file.js');
  const rates = await readEcbFile(file);
  const [total, first, last] = [rates.length, rates[0]?.day, rates.at(-1)?.day];
  // The newest go first: only they need confirming, and no old rate is ever in force on the way.
  let set = await send(gateway, { rates: rates.splice(-IN_ONE_CALL), confirm });
  while (rates.length > 0) {
    const more = await send(gateway, { rates: rates.splice(-IN_ONE_CALL), confirm: true });
    set = { ...more, count: set.count + more.count };
  }
  report(
    options,
    set,
    `Read ${total} rates from ${first} to ${last}, of which ${set.count} were new or changed.`,
    describeRates(set),
  );
}

function describeRates({ items, needed }: Rates): string[] {
  const until = (day: string): string =>
    day < new Date().toISOString().slice(0, 10) ? `${day} (ran out)` : day;
  const rows = items.map(({ from, to, rate, day, usableUntil }) => [
    `1 ${from} = ${rate} ${to}`,
    day,
    until(usableUntil),
  ]);
  return [
    ...(rows.length > 0 ? table([['RATE', 'OF', 'USABLE UNTIL'], ...rows]) : ['No rate is set.']),
    ...section(
      'Mandates need',
      needed.map(
        ({ from, to, usableUntil }) =>
          `${from} to ${to}: ${usableUntil ? `usable until ${until(usableUntil)}` : 'no rate, so their payments are denied'}`,
      ),
    ),
  ];
}
