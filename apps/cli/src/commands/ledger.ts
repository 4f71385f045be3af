import { setTimeout as sleep } from 'node:timers/promises';
import { InvalidArgumentError, type Command } from 'commander';
import { API } from '#api';
import { messageOf, UsageError } from '../failure.js';
import { writePrivateFile } from '../files.js';
import { Gateway, withGatewayOptions, type GatewayOptions } from '../gateway.js';
import { describeReport, describeWitnessed } from '../ledger/report-text.js';
import type { VerifyFileOptions, WitnessOptions } from '../ledger/verify-file.js';
import { printError, progressLine, report, type JsonOption } from '../terminal.js';

const ALTERED = 1;
const KEY_HELP = "the ledger's public verifier key; repeat it across a rotation";

const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];
const megabytes = (bytes: number): number => Math.round(bytes / 1e6);

function asCount(text: string): number {
  if (!/^[1-9]\d{0,5}$/.test(text)) throw new InvalidArgumentError('It must be a whole number from 1.');
  return Number(text);
}

const withWitnessOptions = (command: Command): Command =>
  command
    .option('--witness <key>', "a witness's key, whose cosignature is required; can be repeated", collect)
    .option('--quorum <count>', 'how many of the witnesses must have cosigned; all by default', asCount);

/** Status 1 says that the ledger was altered, so no other failure may end with it. */
async function exitByVerdict(isIntact: Promise<boolean>): Promise<void> {
  const intact = await isIntact.catch((error: unknown) => {
    throw new UsageError(messageOf(error));
  });
  if (!intact) process.exitCode = ALTERED;
}

export function addLedger(program: Command): void {
  withWitnessOptions(program.command('verify'))
    .description('check a ledger export or a trace bundle, with no server')
    .argument('<file>', 'the file, or - for standard input')
    .requiredOption('--key <key>', KEY_HELP, collect)
    .option(
      '--checkpoint <file>',
      'a checkpoint kept elsewhere, which the export must extend; can be repeated',
      collect,
    )
    .option('--anchor <dir>', "a copy of the ledger's anchor, which the export must extend")
    .option(
      '--chain-only',
      "check only chain and tree, not the writers' signatures, the streams or the money",
    )
    .option('--json', 'print JSON')
    .action((file: string, options: VerifyFileOptions & JsonOption) => exitByVerdict(verify(file, options)));

  withWitnessOptions(withGatewayOptions(program.command('audit')))
    .description('prove that the ledger has only grown since the last audit')
    .requiredOption('--key <key>', KEY_HELP, collect)
    .requiredOption('--state <file>', 'keeps the last checkpoint that was proved')
    .option('--every <seconds>', 'go on until a fault is found', asCount)
    .action((options: AuditOptions) => exitByVerdict(audit(options)));

  withGatewayOptions(program.command('trace'))
    .description("tell a payment's story from its id or any of PayPal's")
    .argument('<reference>')
    .option('--bundle <file>', 'also write a file that "outlay verify" checks offline')
    .option('--documents', "put the files of the payment's documents in the bundle")
    .action((reference: string, options: TraceOptions) => exitByVerdict(trace(reference, options)));
}

async function verify(file: string, options: VerifyFileOptions & JsonOption): Promise<boolean> {
  const { verifyFile } = await import('../ledger/verify-file.js');
  const progress = progressLine('Megabytes verified');
  const result = await verifyFile(file, options, (bytes, total) => {
    if (process.stderr.isTTY) progress.update(megabytes(bytes), total && megabytes(total));
  }).finally(progress.end);
  report(options, result, ...describeReport(result));
  return result.intact;
}

interface AuditOptions extends GatewayOptions, WitnessOptions {
  readonly key: string[];
  readonly state: string;
  readonly every?: number;
}

async function audit(options: AuditOptions): Promise<boolean> {
  const { followLog } = await import('../ledger/follow-log.js');
  const { readKeys, readWitnesses } = await import('../ledger/verify-file.js');
  const [keys, witnesses] = [await readKeys(options.key), await readWitnesses(options)];
  const gateway = Gateway.from(options);
  const auditOnce = async (): Promise<boolean> => {
    const result = await followLog((call) => gateway.text(call), keys, options.state, witnesses);
    const evidence = [
      `Keep ${options.state} and what the ledger showed now:`,
      ...result.checkpoint.split('\n'),
    ];
    report(
      options,
      result,
      ...(result.intact ? [result.message] : [`NOT INTACT: ${result.message}`, ...evidence]),
      ...describeWitnessed(result.witnessed),
    );
    return result.intact;
  };
  let intact = await auditOnce();
  while (intact && options.every !== undefined) {
    await sleep(options.every * 1_000);
    // An outage proves nothing either way, and the next round covers the time since the last proof.
    intact = await auditOnce().catch((error: unknown) => {
      printError(`outlay: ${messageOf(error)}`);
      return true;
    });
  }
  return intact;
}

interface TraceOptions extends GatewayOptions {
  readonly bundle?: string;
  readonly documents?: boolean;
}

async function trace(reference: string, options: TraceOptions): Promise<boolean> {
  if (options.documents && options.bundle === undefined) throw new UsageError('--documents needs --bundle.');
  const gateway = Gateway.from(options);
  const found = await gateway.send(API.trace.trace({ reference }));
  const { describeTrace } = await import('../ledger/trace-text.js');
  report(options, found, describeTrace(found));
  const { proof, textVerified } = found;
  if (options.bundle !== undefined) {
    const files = new Map<string, Buffer>();
    for (const { id, content } of options.documents ? (found.documents ?? []) : [])
      if (content)
        files.set(id, Buffer.from(await (await gateway.open(API.documents.file({ id }))).arrayBuffer()));
    const bundle = (await import('#ledger-proofs')).bundleOf(found, files);
    if (bundle === undefined) throw new Error('No bundle was written: not every record has its proof.');
    writePrivateFile(options.bundle, bundle);
  }
  return textVerified !== false && (proof.verified || !proof.complete);
}
