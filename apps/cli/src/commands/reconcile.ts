import type { Command } from 'commander';
import { API } from '#api';
import type { RowType } from '#contracts';
import { saveAnswer } from '../files.js';
import { Gateway, withGatewayOptions, type GatewayOptions } from '../gateway.js';
import { addAccounts } from '../reconcile/accounts.js';
import { addCloses } from '../reconcile/closes.js';
import { formatOf } from '../reconcile/download.js';
import { addExpected } from '../reconcile/expected.js';
import { addFindings } from '../reconcile/findings.js';
import { addImport } from '../reconcile/import.js';
import { addJournal } from '../reconcile/journal.js';
import { periodOf, withPeriodOptions, type PeriodOptions } from '../reconcile/period.js';
import { addSample } from '../reconcile/sample.js';
import { EXIT, exitStatusFor, misuseApart } from '../reconcile/status.js';
import {
  describeReconciliation,
  describeStatements,
  describeSync,
  describeTypes,
} from '../reconcile/text.js';
import { report } from '../terminal.js';

export function addReconcile(program: Command): void {
  const reconcile = program.command('reconcile').description("match PayPal's records against the decisions");
  withPeriodOptions(reconcile.command('report'))
    .summary('did any money leave the account without a decision?')
    .description(
      'report on a period, by default this month; exits with 0 for verified_zero and accounted_for, 3 for discrepancies and 4 for not_verified',
    )
    .option('--out <file>', 'write the whole report to a .json, .csv or .xlsx file')
    .action(misuseApart(reportOn));
  withPeriodOptions(reconcile.command('sync'))
    .description(
      "read PayPal's Transaction Search now: all of a given period, or else this month and what is due",
    )
    .action(misuseApart(sync));
  addStatements(reconcile);
  addTypes(reconcile);
  addFindings(reconcile);
  addExpected(reconcile);
  addCloses(reconcile);
  addJournal(reconcile);
  addAccounts(reconcile);
  addSample(reconcile);
}

function addStatements(reconcile: Command): void {
  addImport(reconcile);
  withGatewayOptions(reconcile.command('statements'))
    .description('list imported statements, newest first')
    .action(async (options: GatewayOptions) => {
      const statements = await Gateway.from(options).list(API.statements.list());
      report(options, statements, ...describeStatements(statements));
    });
  withGatewayOptions(reconcile.command('withdraw'))
    .description('withdraw a wrong import, on the record')
    .argument('<statement>')
    .argument('<reason>')
    .action(misuseApart(withdraw));
}

function addTypes(reconcile: Command): void {
  withGatewayOptions(reconcile.command('types'))
    .description("list the type names of statements' debits that Outlay does not know")
    .action(async (options: GatewayOptions) => {
      const types = await Gateway.from(options).list(API.types.list());
      report(options, types, ...describeTypes(types));
    });
  withGatewayOptions(reconcile.command('class'))
    .description('class an unknown type name once for all statements, on the record')
    .argument('<name>')
    .argument('<kind>', 'payment, withdrawal, fee, conversion, funding, reversal, hold, memo or unknown')
    .argument('<note>')
    .action(misuseApart(classType));
}

async function classType(
  name: string,
  kind: RowType['kind'],
  note: string,
  options: GatewayOptions,
): Promise<void> {
  const type = await Gateway.from(options).send(API.types.class({ body: { name, kind, note } }));
  const stays = type.withCounterparty > 0 && !['payment', 'unknown'].includes(kind);
  const rest = stays
    ? ` Its debits that name a counterparty (${type.withCounterparty}) stay findings until they are explained.`
    : '';
  report(options, type, `Classed it as ${type.kind}.${rest}`);
}

async function reportOn(options: PeriodOptions & { out?: string }): Promise<void> {
  const { out, json } = options;
  if (out !== undefined) return writeReport(out, options);
  const view = json ? 'full' : 'summary';
  const result = await Gateway.from(options).send(
    API.reconciliation.report({ query: { ...periodOf(options), view } }),
  );
  process.exitCode = exitStatusFor(result.verdict);
  report(options, result, ...describeReconciliation(result));
}

async function writeReport(file: string, options: PeriodOptions): Promise<void> {
  const format = formatOf(file);
  const response = await Gateway.from(options).open(
    API.reconciliation.report({ query: { ...periodOf(options), format } }),
  );
  const verdict = response.headers.get('outlay-verdict');
  const status = exitStatusFor(verdict);
  await saveAnswer(file, response);
  process.exitCode = status;
  report(options, { verdict, file }, `${verdict}: the report is in ${file}.`);
}

async function sync(options: PeriodOptions): Promise<void> {
  const result = await Gateway.from(options).send(API.reconciliation.sync({ query: periodOf(options) }));
  if (result.problems.length > 0) process.exitCode = EXIT.not_verified;
  report(options, result, ...describeSync(result));
}

async function withdraw(id: string, reason: string, options: GatewayOptions): Promise<void> {
  const statement = await Gateway.from(options).send(API.statements.withdraw({ id, body: { reason } }));
  report(options, statement, `Withdrew ${statement.id}. It counts for nothing now.`);
}
