import { Option, type Command } from 'commander';
import { API } from '#api';
import type { ReconciliationReport, ReconciliationVerdict } from '#contracts';
import { messageOf } from '../failure.js';
import { saveAnswer } from '../files.js';
import { Gateway, withGatewayOptions, type GatewayOptions } from '../gateway.js';
import { printError, report } from '../terminal.js';
import { formatOf } from './download.js';
import { namedPeriodOf, withPeriodOptions, type PeriodOptions } from './period.js';
import { EXIT, misuseApart } from './status.js';
import { describeClose, describeCloses, during } from './text.js';

interface CloseOptions extends PeriodOptions {
  readonly unverified?: boolean;
  readonly again?: boolean;
  readonly expectedVerdict?: ReconciliationVerdict;
}

export function addCloses(reconcile: Command): void {
  withPeriodOptions(reconcile.command('close'))
    .description("close a period, by chaining its report's hash")
    .addOption(
      new Option('--expected-verdict <verdict>', 'close nothing unless it has this one').choices(
        Object.keys(EXIT),
      ),
    )
    .option('--unverified', 'close it even if it is not verified in full')
    .option('--again', 'close a period whose close no longer stands; both are kept')
    .action(misuseApart(close));
  withGatewayOptions(reconcile.command('closes'))
    .description('list closes, newest first, and whether each still stands')
    .action(async (options: GatewayOptions) => {
      const closes = await Gateway.from(options).list(API.closes.list());
      report(options, closes, describeCloses(closes));
    });
  withGatewayOptions(reconcile.command('closed-report'))
    .description('download a report as it was closed')
    .argument('<close>')
    .requiredOption('--out <file>', 'a .csv or .xlsx file, or .json for the bytes that were hashed')
    .action(async (id: string, options: GatewayOptions & { out: string }) => {
      const call = API.closes.report({ id, query: { format: formatOf(options.out) } });
      await saveAnswer(options.out, await Gateway.from(options).open(call));
      report(options, { file: options.out }, `The report is in ${options.out}.`);
    });
}

function warningsAbout({ from, to, message, counts, gaps, closeGaps }: ReconciliationReport): string[] {
  return [
    ...message.split(' Warning: ').slice(1),
    ...(counts.openFindings > 0 ? [`The period has open findings: ${counts.openFindings}.`] : []),
    ...(counts.unaccounted > 0
      ? [`The period has payments without a decision that nobody accounts for: ${counts.unaccounted}.`]
      : []),
    ...gaps.map((gap) => `PayPal's records do not cover ${during(gap)}.`),
    ...closeGaps
      .filter((gap) => gap.to === from || gap.from === to)
      .map((gap) => `No close covers ${during(gap)}, next to this period.`),
  ];
}

function ledgerWarnings(gateway: Gateway): Promise<string[]> {
  return gateway.send(API.ledger.verify()).then(
    ({ intact, faults }) => (intact ? [] : [`The ledger is not intact. ${faults[0]?.message ?? ''}`]),
    (error: unknown) => [`The ledger could not be verified. ${messageOf(error)}`],
  );
}

async function close(options: CloseOptions): Promise<void> {
  const period = namedPeriodOf(options);
  const gateway = Gateway.from(options);
  const aboutLedger = await ledgerWarnings(gateway);
  const seen = await gateway.send(API.reconciliation.report({ query: { ...period, view: 'summary' } }));
  const { verdict, gaps, counts, message, closes } = seen;
  if (!options.unverified && (verdict === 'not_verified' || gaps.length > 0 || counts.waiting > 0))
    throw new Error(`${message}\nA close cannot be undone. Verify the period first, or add --unverified.`);
  const earlier = closes.findLast(({ from, to }) => from === seen.from && to === seen.to);
  if (earlier && !earlier.stands && !options.again)
    throw new Error(
      `${during(earlier)} is closed already. That close no longer stands; to close the period again, add --again.`,
    );
  for (const warning of [...warningsAbout(seen), ...aboutLedger]) printError(`Warning: ${warning}`);
  const body = { ...period, expectedVerdict: options.expectedVerdict ?? verdict };
  const closed = await gateway.send(API.closes.close({ body }));
  report(options, closed, describeClose(closed));
}
