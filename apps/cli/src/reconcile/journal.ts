import { pipeline } from 'node:stream/promises';
import { Option, type Command } from 'commander';
import { API } from '#api';
import { UsageError } from '../failure.js';
import { saveAnswer } from '../files.js';
import { Gateway } from '../gateway.js';
import { plain, printError, report } from '../terminal.js';
import { formatOf, FORMATS, type Format } from './download.js';
import { periodOf, withPeriodOptions, type PeriodOptions } from './period.js';
import { EXIT, exitStatusFor, misuseApart } from './status.js';

export function addJournal(reconcile: Command): void {
  withPeriodOptions(reconcile.command('journal'))
    .summary('one flat table for the books, with a row for each movement of money')
    .description(
      "write the journal of a period; exits with 4 if its rows need not add up to the change in PayPal's balance",
    )
    .option('--out <file>', 'a .csv, .xlsx or .json file; standard output by default')
    .addOption(new Option('--format <format>', "by default the file's ending, or else csv").choices(FORMATS))
    .action(misuseApart(writeJournal));
}

/** A payer chooses their own name, and a terminal obeys control characters in it. */
async function* forTerminal(texts: AsyncIterable<string>): AsyncGenerator<string> {
  for await (const text of texts) yield text.replace(/[^\r\n]+/g, plain).replace(/\r/g, '');
}

const UNCHECKED =
  'Note: Not all rows could be checked against balances. PayPal gave none for this period, or a statement shows too few.';

type Doubts = Record<'gaps' | 'unknownFees' | 'fileOnlyRows', number> &
  Record<'balance' | 'differences', string | null>;

const doubtsIn = (headers: Headers): Doubts => ({
  gaps: Number(headers.get('outlay-gaps')),
  unknownFees: Number(headers.get('outlay-unknown-fees')),
  fileOnlyRows: Number(headers.get('outlay-file-only-rows')),
  balance: headers.get('outlay-balance'),
  differences: headers.get('outlay-balance-differences') || null,
});

/** Why the rows need not add up to the change in the balance. */
function warningsAbout({ gaps, unknownFees, fileOnlyRows, balance, differences }: Doubts): string[] {
  return [
    balance === 'differs' &&
      `The rows add up to another amount than the change in PayPal's balance, by ${differences}. Sync this period again, and withdraw any file that is wrong. The JSON's "balance" says where.`,
    gaps > 0 && "PayPal's records do not cover the whole period, so rows may be missing.",
    unknownFees > 0 &&
      `Release 1 kept no fee for ${unknownFees} of the rows. Sync this period, or import its statement, again.`,
    fileOnlyRows > 0 &&
      `Only a statement shows ${fileOnlyRows} of the rows, although search covers their time. Sync this period again, or withdraw the file if it is wrong.`,
  ].filter((warning) => warning !== false);
}

async function writeJournal(options: PeriodOptions & { out?: string; format?: Format }): Promise<void> {
  const { out, json } = options;
  const format = options.format ?? (out === undefined ? (json ? 'json' : 'csv') : formatOf(out));
  const { isTTY } = process.stdout;
  if (format === 'xlsx' && out === undefined && isTTY)
    throw new UsageError('Name a file for the workbook with --out.');
  const response = await Gateway.from(options).open(
    API.reconciliation.journal({ query: { ...periodOf(options), format } }),
  );
  const { headers, body } = response;
  const verdict = headers.get('outlay-verdict');
  const doubts = doubtsIn(headers);
  const warnings = warningsAbout(doubts);
  if (exitStatusFor(verdict) !== 0) printError(`Warning: The period's verdict is ${verdict}.`);
  for (const warning of warnings) printError(`Warning: ${warning}`);
  if (doubts.balance === 'unchecked' && warnings.length === 0) printError(UNCHECKED);
  if (warnings.length > 0) process.exitCode = EXIT.not_verified;
  if (out !== undefined) {
    await saveAnswer(out, response);
    report(
      options,
      { verdict, ...doubts, file: out },
      `${verdict}: the journal is in ${out}.${doubts.balance === 'agrees' && warnings.length === 0 ? " It adds up to the change in PayPal's balance." : ''}`,
    );
  } else if (body)
    await pipeline(isTTY ? forTerminal(body.pipeThrough(new TextDecoderStream())) : body, process.stdout);
}
