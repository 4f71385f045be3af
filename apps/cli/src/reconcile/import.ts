import { accessSync, constants, openAsBlob, statSync } from 'node:fs';
import { basename } from 'node:path';
import { Option, type Command } from 'commander';
import { API } from '#api';
import type { Statement } from '#contracts';
import { messageOf, UsageError } from '../failure.js';
import { Gateway, GatewayError } from '../gateway.js';
import { askYesOrNo, isInteractive, printError, report } from '../terminal.js';
import { periodOf, withPeriodOptions, type PeriodOptions } from './period.js';
import { EXIT, misuseApart } from './status.js';
import { describeStatement } from './text.js';

interface ImportOptions extends PeriodOptions {
  readonly complete?: boolean;
  readonly dateOrder?: 'dmy' | 'mdy';
  readonly replace?: boolean;
}

export function addImport(reconcile: Command): void {
  withPeriodOptions(reconcile.command('import'))
    .description("import one of PayPal's statements, activity downloads or reports")
    .argument('<file>')
    .option('--complete', 'declare that it holds all activity of the account in the given period')
    .addOption(
      new Option('--date-order <order>', 'if its dates can be read both ways').choices(['dmy', 'mdy']),
    )
    .option('--replace', 'do not ask if the file was imported before, and would lose coverage')
    .action(misuseApart(importFile));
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

/** Returns only if the refusal is over lost coverage, and the person accepts that. */
async function confirmLoss(error: unknown): Promise<void> {
  const loss = error instanceof GatewayError && error.problem.status === 409 && error.problem.errors?.[0];
  if (!loss) throw error;
  if (!isInteractive()) throw new Error(`${loss.message} Nothing was changed. To go ahead, give --replace.`);
  printError(loss.message);
  if (!(await askYesOrNo('Replace its coverage?'))) throw new Error('Nothing was changed.');
}

async function importFile(file: string, options: ImportOptions): Promise<void> {
  const { complete, dateOrder } = options;
  const query = { ...periodOf(options), complete, dateOrder, name: basename(file) };
  const body = await openStatement(file);
  const send = (replace?: boolean): Promise<Response> =>
    Gateway.from(options).open(API.statements.import({ query: { ...query, replace }, body }));
  const response = await send(options.replace).catch(async (error: unknown) => {
    await confirmLoss(error);
    return send(true);
  });
  const statement = (await response.json()) as Statement;
  if (statement.problemCount > 0 || (complete && !statement.coverage)) process.exitCode = EXIT.not_verified;
  const repeat = response.status === 200 ? ['This file was imported before, and counts once.'] : [];
  report(options, statement, ...repeat, ...describeStatement(statement));
}
