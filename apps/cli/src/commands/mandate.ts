import { readFileSync, writeFileSync } from 'node:fs';
import { Argument, type Command } from 'commander';
import { API } from '#api';
import type { Mandate, MandateStatus } from '#contracts';
import { describeLifted } from '#words';
import { UsageError } from '../failure.js';
import { readTextFile } from '../files.js';
import { Gateway, withGatewayOptions, type GatewayOptions } from '../gateway.js';
import type { ApplyOptions } from '../mandates/apply.js';
import { deploymentOption, readIssuerKey } from '../mandates/issuer-key.js';
import {
  describeBacktest,
  describeEffects,
  describeMandate,
  describeStopped,
} from '../mandates/mandate-text.js';
import { describeRecall } from '../payments/stop-text.js';
import { report, table, type JsonOption } from '../terminal.js';

const COMPACT_JWS = /^[\w-]+\.[\w-]+\.[\w-]+$/;

export function addMandate(program: Command): void {
  const mandate = program.command('mandate').description('write, sign, register and stop mandates');
  mandate
    .command('template')
    .description('print terms to start from, as YAML')
    .addArgument(new Argument('<name>').choices(['shopping', 'refunds', 'suppliers']))
    .option('--json', 'print JSON')
    .action(template);
  mandate
    .command('sign <file>')
    .description('check terms in JSON or YAML and sign them; needs no server')
    .requiredOption('--key <file>', 'the private key from "outlay keygen"')
    .addOption(deploymentOption())
    .option('--out <file>', 'write the JWS there')
    .option('--json', 'print JSON')
    .action(sign);
  withGatewayOptions(mandate.command('register <file>'))
    .description('register a signed mandate, or plain terms')
    .option('--dry-run', 'show what would change, and change nothing')
    .action(register);
  withGatewayOptions(mandate.command('apply <folder>'))
    .description('make the deployment match a folder of named terms and budgets')
    .option('--dry-run', 'show the difference, and change nothing')
    .option('--prune', 'also revoke, for good, named mandates that the folder lacks')
    .option('--key <file>', 'sign the terms with this private key')
    .addOption(deploymentOption())
    .action(async (folder: string, options: ApplyOptions) =>
      (await import('../mandates/apply.js')).applyFolder(folder, options),
    );
  withGatewayOptions(mandate.command('backtest <file>'))
    .description('replay recorded proposals and checks under draft terms')
    .option('--mandate <id>', "whose history to replay; the terms' supersedes or name by default")
    .option('--from <instant>', "a day or an instant; the version's first moment by default")
    .option('--to <instant>', 'included')
    .option('--count-checks', 'treat each check that would pass as a payment')
    .action(backtest);
  withGatewayOptions(mandate.command('list'))
    .description('list mandates and tasks')
    .option('--agent <name>')
    .option('--name <name>', 'every version with this name, and their tasks')
    .option('--status <status>', 'active, paused, revoked or superseded')
    .action(list);
  withGatewayOptions(mandate.command('show <id>'))
    .description('show terms and budget')
    .action(async (id: string, options: GatewayOptions) =>
      show(await Gateway.from(options).send(API.mandates.get({ id })), options),
    );
  for (const change of ['revoke', 'pause'] as const) {
    withGatewayOptions(mandate.command(`${change} <id>`))
      .description(`${change} a mandate and its tasks${change === 'revoke' ? ', for good' : ''}`)
      .option('--reason <text>', 'kept in the ledger')
      .action((id: string, options: GatewayOptions & { reason?: string }) => stop(id, change, options));
  }
  withGatewayOptions(mandate.command('resume <id>'))
    .description('resume a mandate and its tasks, and send the payments that wait')
    .option('--drop', 'end the payments that wait, and free their budget')
    .option('--reason <text>', 'kept in the ledger')
    .action(async (id: string, options: GatewayOptions & { reason?: string; drop?: boolean }) => {
      const body = { reason: options.reason, waiting: options.drop ? ('drop' as const) : undefined };
      const resumed = await Gateway.from(options).send(API.mandates.resume({ id, body }));
      report(
        options,
        resumed,
        `${id} is ${resumed.status}.`,
        resumed.lifted.count + resumed.lifted.unknownCount > 0 ? describeLifted(resumed.lifted) : [],
      );
    });
}

async function template(name: string, options: JsonOption): Promise<void> {
  const { parseTerms } = await import('../terms-file.js');
  const year = new Date().getUTCFullYear();
  const text = readFileSync(
    new URL(`../../../../libs/contracts/templates/${name}.yaml`, import.meta.url),
    'utf8',
  )
    .replace('THIS_YEAR', String(year))
    .replace('NEXT_YEAR', String(year + 1));
  report(options, parseTerms(text, name), ...text.trimEnd().split('\n'));
}

async function sign(
  file: string,
  options: JsonOption & { key: string; deployment: string; out?: string },
): Promise<void> {
  const { signTerms } = await import('#spending');
  const { parseNewTerms } = await import('../terms-file.js');
  const { deployment, out } = options;
  const terms = parseNewTerms(readTextFile(file), file);
  const jws = await signTerms(terms, deployment, readIssuerKey(options.key));
  if (out !== undefined) writeFileSync(out, `${jws}\n`);
  report(
    options,
    { jws },
    out === undefined ? jws : `Wrote ${out}: a mandate for ${terms.agent} in the deployment "${deployment}".`,
  );
}

async function register(file: string, options: GatewayOptions & { dryRun?: boolean }): Promise<void> {
  const { parseTerms } = await import('../terms-file.js');
  const text = readTextFile(file);
  // Mail and editors wrap long lines.
  const jws = text.replace(/\s/g, '').replace(/^\{"jws":"(.*)"\}$/, '$1');
  const body = COMPACT_JWS.test(jws) ? { jws } : parseTerms(text, file);
  const result = await Gateway.from(options).send(
    API.mandates.register({ query: { dryRun: options.dryRun }, body }),
  );
  report(
    options,
    result,
    describeMandate(result),
    describeEffects(result),
    !result.isNew
      ? ['These terms were registered before, and nothing changed.']
      : result.dryRun
        ? ['This was a dry run, and nothing was registered.']
        : [],
  );
}

async function backtest(
  file: string,
  options: GatewayOptions & { mandate?: string; from?: string; to?: string; countChecks?: boolean },
): Promise<void> {
  const { instantOf, parseTerms } = await import('../terms-file.js');
  const terms = parseTerms(readTextFile(file), file);
  const mandateId = options.mandate ?? terms.supersedes ?? terms.name;
  if (mandateId === undefined)
    throw new UsageError('The terms have no name. Say whose history to replay with --mandate.');
  const body = {
    terms,
    mandateId,
    from: instantOf(options.from, 'start', terms.timeZone),
    to: instantOf(options.to, 'end', terms.timeZone),
    countChecks: options.countChecks,
  };
  const result = await Gateway.from(options).send(API.backtests.run({ body }));
  report(options, result, describeBacktest(result));
}

async function list(
  options: GatewayOptions & { agent?: string; name?: string; status?: MandateStatus },
): Promise<void> {
  const query = { agent: options.agent, name: options.name, status: options.status };
  const items = await Gateway.from(options).list(API.mandates.list({ query }));
  const rows = items.map(({ id, name, agent, task, status, budget, currency }) => [
    id,
    agent,
    task ?? '',
    status,
    `${budget.remaining} of ${budget.total} ${currency}`,
    name ?? '',
  ]);
  report(options, { items }, ...table([['ID', 'AGENT', 'TASK', 'STATUS', 'REMAINING', 'NAME'], ...rows]));
}

function show(mandate: Mandate, options: JsonOption): void {
  report(options, mandate, describeMandate(mandate));
}

async function stop(
  id: string,
  change: 'revoke' | 'pause',
  options: GatewayOptions & { reason?: string },
): Promise<void> {
  const mandate = await Gateway.from(options).send(
    API.mandates[change]({ id, body: { reason: options.reason } }),
  );
  report(
    options,
    mandate,
    `${id} is ${mandate.status}.`,
    mandate.stopped ? describeStopped(mandate.stopped) : [],
    describeRecall(mandate),
  );
}
