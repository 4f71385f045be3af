import { accessSync, constants, openAsBlob, statSync } from 'node:fs';
import { basename, extname } from 'node:path';
import { Option, type Command } from 'commander';
import type {
  Finding,
  PeriodClose,
  ReconciliationReport,
  ReconciliationVerdict,
  Statement,
  SyncResult,
} from '#contracts';
import { messageOf, UsageError } from '../failure.js';
import { writePrivateFile } from '../files.js';
import { Gateway, GatewayError, withGatewayOptions, type GatewayOptions } from '../gateway.js';
import { periodOf, withPeriodOptions, withQuery, type PeriodOptions } from '../reconcile/period.js';
import {
  describeClose,
  describeFindings,
  describeReconciliation,
  describeStatement,
  describeStatements,
  describeSync,
} from '../reconcile/text.js';
import { print, printJson, report } from '../terminal.js';

/** 1 and 2 are a failure and a misuse, as in every command. */
const EXIT: Readonly<Record<ReconciliationVerdict, number>> = {
  verified_zero: 0,
  discrepancies: 3,
  not_verified: 4,
};
const FORMATS = ['json', 'csv', 'xlsx'];
const REPORT = '/v1/reconciliation';

const withOptionNames = (message: string): string =>
  message.replaceAll('dateOrder', '--date-order').replaceAll('timeZone', '--time-zone');

/** The gateway checks the period and the file, so some of its refusals are misuse. */
function misuseApart<Arguments extends unknown[]>(
  action: (...given: Arguments) => Promise<void>,
): typeof action {
  return (...given) =>
    action(...given).catch((error: unknown) => {
      const isMisuse = error instanceof GatewayError && [400, 413, 422].includes(error.problem.status);
      throw isMisuse ? new UsageError(withOptionNames(error.message)) : error;
    });
}

export function addReconcile(program: Command): void {
  const reconcile = program.command('reconcile').description("match PayPal's records against the decisions");
  withPeriodOptions(reconcile.command('report'))
    .summary('did any money leave the account without a decision?')
    .description(
      'report on a period, by default this month; exits with 0 for verified_zero, 3 for discrepancies and 4 for not_verified',
    )
    .option('--out <file>', 'write the whole report to a .json, .csv or .xlsx file')
    .action(misuseApart(reportOn));
  withPeriodOptions(reconcile.command('sync'))
    .description("read PayPal's Transaction Search now: what is due, or a given period")
    .action(misuseApart(sync));
  addStatements(reconcile);
  withGatewayOptions(reconcile.command('findings'))
    .description('list findings, newest first')
    .addOption(
      new Option('--status <status>').choices(['open', 'explained', 'closed', 'all']).default('open'),
    )
    .option('--kind <kind>', 'such as out_of_register')
    .action(misuseApart(listFindings));
  withGatewayOptions(reconcile.command('explain'))
    .description('explain a finding, on the record')
    .argument('<finding>')
    .argument('<note>')
    .action(misuseApart(explain));
  withPeriodOptions(reconcile.command('close'))
    .description("close a period for good, by chaining its report's hash")
    .option('--unverified', 'close it even if it is not verified in full')
    .action(misuseApart(close));
}

function addStatements(reconcile: Command): void {
  withPeriodOptions(reconcile.command('import'))
    .description("import one of PayPal's statements, activity downloads or reports")
    .argument('<file>')
    .option('--complete', 'declare that it holds all activity of the account in the given period')
    .addOption(
      new Option('--date-order <order>', 'if its dates can be read both ways').choices(['dmy', 'mdy']),
    )
    .action(misuseApart(importFile));
  withGatewayOptions(reconcile.command('statements'))
    .description('list imported statements, newest first')
    .action(async (options: GatewayOptions) => {
      const statements = await Gateway.from(options).list<Statement>('/v1/statements');
      report(options, statements, ...describeStatements(statements));
    });
  withGatewayOptions(reconcile.command('withdraw'))
    .description('withdraw a wrong import, on the record')
    .argument('<statement>')
    .argument('<reason>')
    .action(misuseApart(withdraw));
}

async function reportOn(options: PeriodOptions & { out?: string }): Promise<void> {
  const { out, json } = options;
  if (out !== undefined) return writeReport(out, options);
  const path = withQuery(REPORT, { ...periodOf(options), view: json ? 'full' : 'summary' });
  const result = await Gateway.from(options).get<ReconciliationReport>(path);
  process.exitCode = exitStatusFor(result.verdict);
  report(options, result, ...describeReconciliation(result));
}

async function writeReport(file: string, options: PeriodOptions): Promise<void> {
  const format = extname(file).slice(1).toLowerCase();
  if (!FORMATS.includes(format))
    throw new UsageError('The name after --out must end in .json, .csv or .xlsx.');
  const response = await Gateway.from(options).fetch(withQuery(REPORT, { ...periodOf(options), format }));
  const verdict = response.headers.get('outlay-verdict');
  const status = exitStatusFor(verdict);
  writePrivateFile(file, Buffer.from(await response.arrayBuffer()));
  process.exitCode = status;
  report(options, { verdict, file }, `${verdict}: the report is in ${file}.`);
}

/** An answer without a verdict must never end with 0. */
function exitStatusFor(verdict: string | null): number {
  if (verdict === null || !Object.hasOwn(EXIT, verdict))
    throw new Error('The answer holds no verdict. Is it an Outlay gateway?');
  return EXIT[verdict as ReconciliationVerdict];
}

async function sync(options: PeriodOptions): Promise<void> {
  const result = await Gateway.from(options).post<SyncResult>(withQuery(`${REPORT}/sync`, periodOf(options)));
  if (result.problems.length > 0) process.exitCode = EXIT.not_verified;
  report(options, result, ...describeSync(result));
}

/** A blob reads the file only as it is sent. */
async function openStatement(file: string): Promise<Blob> {
  const { RECONCILIATION_LIMITS, STATEMENT_TOO_LARGE } = await import('#contracts');
  try {
    accessSync(file, constants.R_OK);
    if (!statSync(file).isFile()) throw new Error('it is not a file');
  } catch (error) {
    throw new UsageError(`${file} cannot be read: ${messageOf(error)}`);
  }
  const blob = await openAsBlob(file);
  if (blob.size > RECONCILIATION_LIMITS.statementBytes) throw new UsageError(STATEMENT_TOO_LARGE);
  return blob;
}

async function importFile(
  file: string,
  options: PeriodOptions & { complete?: boolean; dateOrder?: string },
): Promise<void> {
  const { complete, dateOrder } = options;
  const query = { ...periodOf(options), complete: complete?.toString(), dateOrder, name: basename(file) };
  const init = {
    method: 'POST',
    body: await openStatement(file),
    headers: { 'content-type': 'application/octet-stream' },
  };
  const response = await Gateway.from(options).fetch(withQuery('/v1/statements', query), init);
  const statement = (await response.json()) as Statement;
  if (statement.problemCount > 0 || (complete && !statement.coverage)) process.exitCode = EXIT.not_verified;
  const repeat = response.status === 200 ? ['This file was imported before, and counts once.'] : [];
  report(options, statement, ...repeat, ...describeStatement(statement));
}

async function withdraw(id: string, reason: string, options: GatewayOptions): Promise<void> {
  const statement = await Gateway.from(options).post<Statement>(
    `/v1/statements/${encodeURIComponent(id)}/withdraw`,
    { reason },
  );
  report(options, statement, `Withdrew ${statement.id}. It counts for nothing now.`);
}

async function listFindings(options: GatewayOptions & { status: string; kind?: string }): Promise<void> {
  const filters = { status: options.status === 'all' ? undefined : options.status, kind: options.kind };
  const findings = await Gateway.from(options).list<Finding>(`${REPORT}/findings`, filters);
  // There can be too many to pass as arguments.
  if (options.json) printJson(findings);
  else for (const line of describeFindings(findings)) print(line);
}

async function explain(id: string, note: string, options: GatewayOptions): Promise<void> {
  const finding = await Gateway.from(options).post<Finding>(
    `${REPORT}/findings/${encodeURIComponent(id)}/explain`,
    { note },
  );
  const stays =
    finding.kind === 'out_of_register' ? ' It stays listed, and its period stays discrepancies.' : '';
  report(options, finding, `Explained ${finding.id}.${stays}`);
}

async function close(options: PeriodOptions & { unverified?: boolean }): Promise<void> {
  const period = periodOf(options);
  if (period.from === undefined || period.to === undefined)
    throw new UsageError('Name the period with --month, or with --from and --to.');
  const gateway = Gateway.from(options);
  if (!options.unverified) {
    const { verdict, gaps, counts, message } = await gateway.get<ReconciliationReport>(
      withQuery(REPORT, { ...period, view: 'summary' }),
    );
    if (verdict === 'not_verified' || gaps.length > 0 || counts.waiting > 0)
      throw new Error(`${message}\nA close cannot be undone. Verify the period first, or add --unverified.`);
  }
  const closed = await gateway.post<PeriodClose>(`${REPORT}/closes`, period);
  report(options, closed, ...describeClose(closed));
}
