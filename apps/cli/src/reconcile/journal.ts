import { pipeline } from 'node:stream/promises';
import { Option, type Command } from 'commander';
import { API } from '#api';
import type { Layout } from '#contracts';
import { UsageError } from '../failure.js';
import { saveAnswer } from '../files.js';
import { Gateway } from '../gateway.js';
import { plain, printError, report } from '../terminal.js';
import { formatOf, FORMATS, type Format } from './download.js';
import { periodOf, withPeriodOptions, type PeriodOptions } from './period.js';
import { EXIT, exitStatusFor, misuseApart } from './status.js';

const LAYOUTS: readonly Layout[] = ['datev', 'xero', 'quickbooks', 'hledger'];

interface JournalOptions extends PeriodOptions {
  readonly out?: string;
  readonly format?: Format;
  readonly layout?: Layout;
  readonly currency?: string;
  readonly documents?: boolean;
}

export function addJournal(reconcile: Command): void {
  withPeriodOptions(reconcile.command('journal'))
    .summary('one flat table for the books, with a row for each movement of money')
    .description(
      "write the journal of a period; exits with 4 if its rows need not add up to the change in PayPal's balance",
    )
    .option('--out <file>', 'a .csv, .xlsx or .json file; standard output by default')
    .addOption(new Option('--format <format>', "by default the file's ending, or else csv").choices(FORMATS))
    .addOption(
      new Option('--layout <layout>', 'write it for an accounting program')
        .choices(LAYOUTS)
        .conflicts('format'),
    )
    .option('--currency <code>', 'with --layout: only the rows in it')
    .option('--documents', "with --layout: a zip of that file and the invoices' files, named by row")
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

/** For a layout. */
function notesOn(headers: Headers): { counts: Record<string, number>; notes: string[] } {
  const names = {
    rows: 'rows',
    suspenseRows: 'suspense-rows',
    documents: 'documents',
    erasedDocuments: 'erased-documents',
  };
  const counts = Object.fromEntries(
    Object.entries(names)
      .filter(([, name]) => headers.has(`outlay-${name}`))
      .map(([key, name]) => [key, Number(headers.get(`outlay-${name}`))]),
  );
  const { rows, suspenseRows, erasedDocuments = 0 } = counts;
  const notes = [
    suspenseRows !== undefined && `${suspenseRows} of ${rows} rows went to the suspense account.`,
    headers.get('outlay-accounts-version') === '0' &&
      'No mapping is set, so the accounts are examples. Set yours with "outlay reconcile accounts FILE".',
    erasedDocuments > 0 && `${erasedDocuments} of the documents were erased, and are not in the zip.`,
  ];
  return { counts, notes: notes.filter((note) => note !== false) };
}

async function writeJournal(options: JournalOptions): Promise<void> {
  const { out, json, layout, documents } = options;
  if ((documents ?? options.currency) && !layout)
    throw new UsageError('--documents and --currency need --layout.');
  if (
    layout &&
    out !== undefined &&
    /\.(zip|xlsx|json)$/i.exec(out)?.[1]?.toLowerCase() !== (documents ? 'zip' : undefined)
  )
    throw new UsageError(
      `The name after --out must end in ${documents ? '.zip' : layout === 'hledger' ? '.journal' : '.csv'}.`,
    );
  const format = layout
    ? undefined
    : (options.format ?? (out === undefined ? (json ? 'json' : 'csv') : formatOf(out)));
  const { isTTY } = process.stdout;
  if ((format === 'xlsx' || documents || layout === 'datev') && out === undefined && isTTY)
    throw new UsageError('Name a file for it with --out.');
  const ofLayout = {
    layout,
    currency: options.currency?.toUpperCase(),
    documents: documents ? ('true' as const) : undefined,
  };
  const response = await Gateway.from(options).open(
    API.reconciliation.journal({ query: { ...periodOf(options), format, ...ofLayout } }),
  );
  const { headers, body } = response;
  const verdict = headers.get('outlay-verdict');
  const doubts = doubtsIn(headers);
  const warnings = warningsAbout(doubts);
  if (exitStatusFor(verdict) !== 0) printError(`Warning: The period's verdict is ${verdict}.`);
  for (const warning of warnings) printError(`Warning: ${warning}`);
  if (doubts.balance === 'unchecked' && warnings.length === 0) printError(UNCHECKED);
  const { counts, notes } = notesOn(headers);
  if (out === undefined) for (const note of notes) printError(note);
  if (warnings.length > 0) process.exitCode = EXIT.not_verified;
  if (out !== undefined) {
    await saveAnswer(out, response);
    report(
      options,
      { verdict, ...doubts, ...counts, file: out },
      `${verdict}: the journal is in ${out}.${doubts.balance === 'agrees' && warnings.length === 0 ? " It adds up to the change in PayPal's balance." : ''}`,
      notes,
    );
  } else if (body)
    await pipeline(isTTY ? forTerminal(body.pipeThrough(new TextDecoderStream())) : body, process.stdout);
}
