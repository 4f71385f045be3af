import { createHash } from 'node:crypto';
import { parse } from 'node:path';
import { API, type Call } from '#api';
import {
  LIMITS,
  parseWith,
  RunRequest,
  type FieldError,
  type Mandate,
  type Run,
  type RunCheck,
} from '#contracts';
import { UsageError } from '../failure.js';
import { Gateway, GatewayError } from '../gateway.js';
import { listed } from '../payees/import/columns.js';
import { print, printError, report } from '../terminal.js';
import { instantOf } from '../terms-file.js';
import { describeReading, readRunFile } from './file/run-file.js';
import { followAndReport, whileDeciding, type FollowOptions } from './follow.js';
import { describeOldRun } from './replay.js';
import { describeCheck } from './run-text.js';

export interface CreateOptions extends FollowOptions {
  readonly mandate: string;
  readonly name?: string;
  readonly currency?: string;
  readonly audience?: string;
  readonly intent?: string;
  readonly payAt?: string;
  readonly dryRun?: boolean;
  readonly column?: string[];
  readonly sheet?: string;
  readonly idempotencyKey?: string;
}

const MAX_DENIALS = 100;

function onlyOf(what: 'audience' | 'intent', allowed: readonly string[]): string | undefined {
  if (allowed.length > 1)
    throw new UsageError(`Give --${what}, since the mandate allows several: ${listed(allowed)}.`);
  return allowed[0];
}

function onlyRefundPayee({ payees, payeeGroups = [], payeeIds = [] }: Mandate): string | undefined {
  const [payee] = payees;
  return payees.length + payeeGroups.length + payeeIds.length === 1 && payee?.rail === 'refund'
    ? payee.id
    : undefined;
}

const flagErrorOf = (errors: readonly FieldError[]): UsageError =>
  new UsageError(
    errors
      .map(
        ({ field, message }) =>
          `--${field.replace('payAt', 'pay-at').replace('mandateId', 'mandate')} ${message}.`,
      )
      .join('\n'),
  );

/** Only the gateway can judge a date by its clock, and it names the request's field. */
function withFlags(error: unknown): never {
  const errors = error instanceof GatewayError ? (error.problem.errors ?? []) : [];
  const isOfFlag = ({ field }: FieldError): boolean => field !== 'items' && field in RunRequest.shape;
  throw errors.length > 0 && errors.every(isOfFlag) ? flagErrorOf(errors) : error;
}

function headerOf(file: string, mandate: Mandate, options: CreateOptions): Omit<RunRequest, 'items'> {
  const { payAt } = options;
  const parsed = parseWith(RunRequest.omit({ items: true }), {
    mandateId: options.mandate,
    name: options.name ?? parse(file).name,
    currency: options.currency?.toUpperCase() ?? mandate.currency,
    audience: options.audience ?? onlyOf('audience', mandate.audiences),
    intent: options.intent ?? onlyOf('intent', mandate.intents),
    // A day stays a day, which begins in the mandate's zone.
    payAt: payAt?.includes(':') ? instantOf(payAt, 'start', mandate.timeZone) : payAt,
  });
  if (parsed.ok) return parsed.value;
  throw flagErrorOf(parsed.errors);
}

const creating = (body: RunRequest, key: string, dryRun?: boolean): Call<RunCheck> =>
  API.runs.create({ body, query: { dryRun }, headers: { 'Idempotency-Key': key } });

/**
 * Without a key, the request itself is the key, so sending it again finds the same run. A denial is replayed for good too. It paid
 * nothing, so the next key in a fixed row is tried, and every later command passes the same denials to the same run.
 */
export async function sendRun(
  gateway: Gateway,
  body: RunRequest,
  key?: string,
): Promise<{ run: Run; isReplayed: boolean }> {
  const hash = createHash('sha256').update(JSON.stringify(body)).digest('hex');
  for (let nth = 1; nth <= MAX_DENIALS; nth++) {
    const { reply, isReplayed } = await gateway.sendAndRepeat(creating(body, key ?? `file-${hash}-${nth}`));
    if (key !== undefined || !isReplayed || reply.verdict !== 'DENY')
      return { run: reply as Run, isReplayed };
  }
  throw new Error(`This run has been denied ${MAX_DENIALS} times. Give it another --name.`);
}

function withAdvice(error: unknown): never {
  if (error instanceof GatewayError && error.problem.type.endsWith('run-name-taken'))
    throw new Error(`${error.message}\nThe name is that of the file, unless you give --name.`, {
      cause: error,
    });
  if (error instanceof GatewayError && error.problem.status < 500) withFlags(error);
  throw new Error(
    `${(error as Error).message}\nThe run may have been made. Send the same command again: it finds that run, and pays nobody twice.`,
    { cause: error },
  );
}

export async function createRun(file: string, options: CreateOptions): Promise<void> {
  const gateway = Gateway.from(options);
  const mandate = await gateway.send(API.mandates.get({ id: options.mandate }));
  const header = headerOf(file, mandate, options);
  const { items, reading } = await readRunFile(file, {
    currency: header.currency,
    columns: options.column,
    sheet: options.sheet,
    defaultPayee: onlyRefundPayee(mandate),
    listedPayees: [...mandate.payees.map(({ id }) => id), ...(mandate.payeeIds ?? [])],
  });
  const body = { ...header, items };
  if (Buffer.byteLength(JSON.stringify(body)) > LIMITS.runBytes)
    throw new UsageError(
      `The items take more than ${LIMITS.runBytes / 2 ** 20} MiB. Divide the file among several runs.`,
    );
  if (!options.json) print(describeReading(reading));
  if (options.dryRun) {
    const { reply: check } = await gateway.sendAndRepeat(creating(body, 'dry-run', true)).catch(withFlags);
    if (check.verdict === 'DENY' || check.refusedCount > 0) process.exitCode = 1;
    return report(options, { ...check, file: reading }, describeCheck(check));
  }
  const sending = sendRun(gateway, body, options.idempotencyKey).catch(withAdvice);
  const { run, isReplayed } = await whileDeciding(
    gateway,
    { mandateId: options.mandate },
    ({ name }) => name === header.name,
    sending,
  );
  const oldRun = isReplayed
    ? describeOldRun(run, Date.now(), options.idempotencyKey !== undefined)
    : undefined;
  if (isReplayed && !oldRun && !options.json)
    print(
      `This run was sent before, at ${run.createdAt}, and is not paid a second time. To pay the same file again, give another --name.`,
    );
  await followAndReport(gateway, run, options, { file: reading, replayed: isReplayed });
  if (oldRun) {
    printError(oldRun);
    process.exitCode = 1;
  }
}
