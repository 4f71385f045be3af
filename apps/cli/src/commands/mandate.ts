import { createPrivateKey, type KeyObject } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { Argument, type Command } from 'commander';
import type { Mandate, StoppedMandate } from '#contracts';
import { UsageError } from '../failure.js';
import { readTextFile } from '../files.js';
import { Gateway, withGatewayOptions, type GatewayOptions } from '../gateway.js';
import { report, table, type JsonOption } from '../terminal.js';

const COMPACT_JWS = /^[\w-]+\.[\w-]+\.[\w-]+$/;
const pathOf = (id: string): string => `/v1/mandates/${encodeURIComponent(id)}`;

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
    .option(
      '--deployment <name>',
      'the one deployment where it is valid',
      process.env.OUTLAY_DEPLOYMENT || 'local',
    )
    .option('--out <file>', 'write the JWS there')
    .option('--json', 'print JSON')
    .action(sign);
  withGatewayOptions(mandate.command('register <file>'))
    .description('register a signed mandate, or plain terms')
    .action(register);
  withGatewayOptions(mandate.command('list'))
    .description('list mandates and tasks')
    .option('--agent <name>')
    .option('--status <status>', 'active, paused, revoked or superseded')
    .action(list);
  withGatewayOptions(mandate.command('show <id>'))
    .description('show terms and budget')
    .action(async (id: string, options: GatewayOptions) =>
      show(await Gateway.from(options).get<Mandate>(pathOf(id)), options),
    );
  for (const change of ['revoke', 'pause', 'resume']) {
    withGatewayOptions(mandate.command(`${change} <id>`))
      .description(`${change} a mandate and its tasks${change === 'revoke' ? ', for good' : ''}`)
      .option('--reason <text>', 'kept in the ledger')
      .action((id: string, options: GatewayOptions & { reason?: string }) =>
        changeStatus(id, change, options),
      );
  }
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

function readIssuerKey(file: string): KeyObject {
  const text = readTextFile(file);
  try {
    return createPrivateKey(text);
  } catch {
    throw new UsageError(`${file} is not a private key in PEM form. "outlay keygen" makes one.`);
  }
}

async function sign(
  file: string,
  options: JsonOption & { key: string; deployment: string; out?: string },
): Promise<void> {
  const { signTerms } = await import('#mandate-rules');
  const { parseTerms } = await import('../terms-file.js');
  const { deployment, out } = options;
  const terms = parseTerms(readTextFile(file), file);
  const jws = await signTerms(terms, deployment, readIssuerKey(options.key));
  if (out !== undefined) writeFileSync(out, `${jws}\n`);
  report(
    options,
    { jws },
    out === undefined ? jws : `Wrote ${out}: a mandate for ${terms.agent} in the deployment "${deployment}".`,
  );
}

async function register(file: string, options: GatewayOptions): Promise<void> {
  const { parseTerms } = await import('../terms-file.js');
  const text = readTextFile(file);
  // Mail and editors wrap long lines.
  const jws = text.replace(/\s/g, '').replace(/^\{"jws":"(.*)"\}$/, '$1');
  const body = COMPACT_JWS.test(jws) ? { jws } : parseTerms(text, file);
  show(await Gateway.from(options).post<Mandate>('/v1/mandates', body), options);
}

async function list(options: GatewayOptions & { agent?: string; status?: string }): Promise<void> {
  const items = await Gateway.from(options).list<Mandate>('/v1/mandates', {
    agent: options.agent,
    status: options.status,
  });
  const rows = items.map(({ id, agent, task, status, budget, currency }) => [
    id,
    agent,
    task ?? '',
    status,
    `${budget.remaining} of ${budget.total} ${currency}`,
  ]);
  report(options, { items }, ...table([['ID', 'AGENT', 'TASK', 'STATUS', 'REMAINING'], ...rows]));
}

function show(mandate: Mandate, options: JsonOption): void {
  const { budget, currency } = mandate;
  const limits = mandate.limitUsage.map(({ period, rolling, maxAmount, maxCount, usedAmount, usedCount }) => {
    const used = [
      maxAmount && `${usedAmount} of ${maxAmount} ${currency}`,
      maxCount && `${usedCount} of ${maxCount} payments`,
    ];
    return ['Limit', `${period ?? rolling}: ${used.filter(Boolean).join(', ')}`];
  });
  const rows = [
    ['Mandate', mandate.id],
    ['Status', mandate.status + (mandate.supersededBy ? ` by ${mandate.supersededBy}` : '')],
    ['Agent', mandate.agent + (mandate.task === null ? '' : `, task ${mandate.task}`)],
    [
      'Budget',
      `${budget.remaining} of ${budget.total} ${currency} remains; ${budget.spent} spent, ${budget.reserved} reserved`,
    ],
    [
      'Per payment',
      `${mandate.maxPerPayment} ${currency}${mandate.approvalAbove ? `; a person approves above ${mandate.approvalAbove}` : ''}`,
    ],
    ...limits,
    ...mandate.payees.map(({ id, name, rail, account }) => [
      'Payee',
      `${id}: ${name}, by ${rail}${account ? ` to ${account}` : ''}`,
    ]),
    ['Audiences', mandate.audiences.join(', ')],
    ['Intents', mandate.intents.join(', ')],
    ['Valid', `${mandate.validFrom} to ${mandate.validUntil}`],
    ['Evidence', mandate.requireEvidence ? 'required' : 'optional'],
  ];
  report(options, mandate, ...table(rows));
}

async function changeStatus(
  id: string,
  change: string,
  options: GatewayOptions & { reason?: string },
): Promise<void> {
  const mandate = await Gateway.from(options).post<StoppedMandate>(`${pathOf(id)}/${change}`, {
    reason: options.reason,
  });
  const inFlight =
    change === 'resume'
      ? []
      : mandate.inFlight.map(
          (each) => `May still complete: ${each.id}, ${each.amount} ${each.currency}, ${each.status}`,
        );
  report(options, mandate, `${id} is ${mandate.status}.`, ...inFlight);
}
