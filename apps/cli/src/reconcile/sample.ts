import { createHash } from 'node:crypto';
import { existsSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { InvalidArgumentError, type Command } from 'commander';
import { API } from '#api';
import { UsageError } from '../failure.js';
import { writePrivateFile } from '../files.js';
import { Gateway } from '../gateway.js';
import { printError, report } from '../terminal.js';
import { namedPeriodOf, withPeriodOptions, type PeriodOptions } from './period.js';
import { misuseApart } from './status.js';

const MAX_COUNT = 1_000;
const METHOD =
  'Of the paid payments of the period, those with the lowest SHA-256 of the seed, a space and their id.';

interface SampleOptions extends PeriodOptions {
  readonly count: number;
  readonly seed: string;
  readonly out?: string;
  readonly documents?: boolean;
}

function asCount(text: string): number {
  if (!/^[1-9]\d*$/.test(text) || Number(text) > MAX_COUNT)
    throw new InvalidArgumentError(`It must be a whole number from 1 to ${MAX_COUNT}.`);
  return Number(text);
}

export function addSample(reconcile: Command): void {
  withPeriodOptions(reconcile.command('sample'))
    .description("write a repeatable sample of a period's paid payments as trace bundles, with an index")
    .requiredOption('--count <count>', `at most ${MAX_COUNT}`, asCount)
    .requiredOption('--seed <seed>', 'any text; the same seed picks the same payments')
    .option('--out <dir>', 'the folder (default: sample-, and a hash of the period, count and seed)')
    .option('--documents', "put the files of each payment's documents in its bundle")
    .action(misuseApart(writeSample));
}

const sha256 = (text: string): string => createHash('sha256').update(text).digest('hex');

async function writeSample(options: SampleOptions): Promise<void> {
  const { count, seed } = options;
  const query = namedPeriodOf(options);
  const gateway = Gateway.from(options);
  const { from, to, timeZone, verdict, payments } = await gateway.send(API.reconciliation.report({ query }));
  const { out = `sample-${sha256(`${from} ${to} ${count} ${seed}`).slice(0, 8)}` } = options;
  const paid = payments.filter(({ status }) => status === 'paid');
  const items = paid
    .map(({ id, at, amount, currency, payeeName, agent, paypalId }) => ({
      rank: sha256(`${seed} ${id}`),
      ...{ paymentId: id, at, amount, currency, payeeName, agent, paypalId, file: `${id}.jsonl` },
    }))
    .sort((a, b) => (a.rank < b.rank ? -1 : 1))
    .slice(0, count);
  // The files of another sample would pass for part of this one.
  const own = new Set(['index.json', ...items.map(({ file }) => file)]);
  if (existsSync(out) && !(statSync(out).isDirectory() && readdirSync(out).every((name) => own.has(name))))
    throw new UsageError(`${out} is a file, or holds other files. Name a new folder with --out.`);
  for (const { paymentId, file } of items)
    writePrivateFile(
      join(out, file),
      await gateway.send(API.trace.bundle({ reference: paymentId, query: { documents: options.documents } })),
    );
  const population = {
    count: paid.length,
    sha256: sha256(
      paid
        .map(({ id }) => `${id}\n`)
        .sort()
        .join(''),
    ),
  };
  const index = { from, to, timeZone, verdict, seed, method: METHOD, population, items };
  writePrivateFile(join(out, 'index.json'), `${JSON.stringify(index, null, 2)}\n`);
  if (items.length < count) printError(`Warning: The period has only ${paid.length} paid payments.`);
  report(
    options,
    { ...index, folder: out },
    `Wrote ${items.length} of ${paid.length} paid payments to ${out}, with index.json.`,
  );
}
