import { createReadStream, createWriteStream, openAsBlob } from 'node:fs';
import { join } from 'node:path';
import { finished, pipeline } from 'node:stream/promises';
import { parse } from 'csv-parse';
import type { Statement } from '#contracts';
import { formatAmount } from '#money';
import { removeFolder, scratchFolder, until, type SeparateOutlay } from '#testing';
import { elapsedMs, interleave, showRatio, showResult, showSamples } from '../figures.js';
import { peakMegabytes } from '../gauges.js';
import { deploy, numberFrom, type Measure } from '../rig.js';

const HEADER =
  'Date,Time,TimeZone,Name,Type,Status,Currency,Gross,Fee,Net,From Email Address,To Email Address,Transaction ID,Reference Txn ID,Invoice Number,Balance,Balance Impact';
const MONTH = { from: '2025-01-01', to: '2025-01-31', complete: 'true' };
const MONTH_SECONDS = 31 * 86_400;
/** No decision explains these payments, so each becomes a finding. */
const ROWS_PER_PAYMENT = 10;
const MAX_ROUNDS = 3;

/** An Activity download with a running balance. `serial` keeps its ids apart from any other's. */
function* activityOf(rows: number, serial: number): Generator<string> {
  yield `${HEADER}\r\n`;
  let balance = 0n;
  for (let index = 0; index < rows; index++) {
    const at = new Date(
      Date.parse(MONTH.from) + Math.floor((index * MONTH_SECONDS) / rows) * 1_000,
    ).toISOString();
    const isPayment = index % ROWS_PER_PAYMENT === 1;
    const size = BigInt(100 + ((index * 7_919) % 20_000));
    const [gross, fee] = isPayment ? [-size, 0n] : [size, -size / 50n];
    const parties = [`customer${index % 5_000}@example.com`, 'us@example.com'];
    const cells = [
      `${at.slice(8, 10)}/${at.slice(5, 7)}/${at.slice(0, 4)}`,
      at.slice(11, 19),
      'GMT',
      `Customer ${index % 5_000}`,
      isPayment ? 'General Payment' : 'Express Checkout Payment',
      'Completed',
      'EUR',
      ...[gross, fee, gross + fee].map((cents) => formatAmount(cents, 'EUR')),
      ...(isPayment ? parties.reverse() : parties),
      `${String(serial).padStart(4, '0')}X${String(index).padStart(12, '0')}`,
      '',
      `INV-${index}`,
      formatAmount((balance += gross + fee), 'EUR'),
      isPayment ? 'Debit' : 'Credit',
    ];
    yield `"${cells.join('","')}"\r\n`;
  }
}

/** The answer comes once every row is stored and the import is on the record. */
async function upload({ access }: SeparateOutlay, file: string, rows: number): Promise<void> {
  const response = await fetch(`${access.url}/v1/statements?${new URLSearchParams(MONTH).toString()}`, {
    method: 'POST',
    headers: { authorization: `Bearer ${access.adminKey}`, 'content-type': 'application/octet-stream' },
    body: await openAsBlob(file),
  });
  const statement = (await response.json()) as Statement;
  if (response.status !== 201 || statement.rows !== rows || !statement.coverage)
    throw new Error(`The import went wrong: ${JSON.stringify(statement)}`);
}

async function drained(outlay: SeparateOutlay, table: 'queue' | 'outbox'): Promise<void> {
  const select = `SELECT 1 FROM reconciliation.${table} LIMIT 1`;
  await until(async () => (await numberFrom(outlay, select)) === 0, {
    timeoutMs: 600_000,
    what: `an empty ${table}`,
  });
}

export const statements: Measure = async (rig, atEnd) => {
  // The ledger would chain one round's findings during the next.
  const outlay = await deploy(rig, atEnd, ['ledger']);
  const folder = scratchFolder('statements');
  atEnd(() => removeFolder(folder));
  const file = join(folder, 'activity.csv');
  let serial = 0;
  const write = (rows: number): Promise<void> =>
    pipeline(activityOf(rows, ++serial), createWriteStream(file));

  const judgedMs = new Map<number, number[]>();
  const importMs = async (rows: number): Promise<number> => {
    await write(rows);
    const ms = await elapsedMs(() => upload(outlay, file, rows));
    judgedMs.set(rows, [
      ...(judgedMs.get(rows) ?? []),
      ms + (await elapsedMs(() => drained(outlay, 'queue'))),
    ]);
    await drained(outlay, 'outbox');
    return ms;
  };
  const [few, many] = [Math.round(50_000 * rig.scale), Math.round(500_000 * rig.scale)];
  const short = await interleave(rig.rounds, {
    'csv-parse': async () => {
      await write(few);
      return elapsedMs(() => finished(createReadStream(file).pipe(parse()).resume()));
    },
    import: () => importMs(few),
  });
  const long: number[] = [];
  while (long.length < Math.min(rig.rounds, MAX_ROUNDS)) long.push(await importMs(many));

  showSamples({ ...short, 'import and judge': judgedMs.get(few)?.slice(1) ?? [] }, `ms for ${few} rows`);
  showSamples({ import: long, 'import and judge': judgedMs.get(many) ?? [] }, `ms for ${many} rows`);
  showRatio('an import against csv-parse', short.import, short['csv-parse'], { atMost: 20 });
  showRatio('ten times the rows', long, short.import, { atMost: 12 });
  for (const part of ['reconciliation', 'gateway'] as const)
    showResult(`${part} at its peak`, peakMegabytes(outlay.replica(part).pid), { atMost: 400 }, ' MB');
};
