import { Option, type Command } from 'commander';
import { API, type QueryFor } from '#api';
import type { Finding } from '#contracts';
import { Gateway, withGatewayOptions, type GatewayOptions } from '../gateway.js';
import { print, printJson, report } from '../terminal.js';
import { periodOf, withPeriodOptions, type PeriodOptions } from './period.js';
import { misuseApart } from './status.js';
import { describeFindings } from './text.js';

type Filters = Omit<QueryFor<typeof API.findings.list>, keyof PeriodOptions | 'status'>;

export function addFindings(reconcile: Command): void {
  withPeriodOptions(reconcile.command('findings'))
    .description('list findings, newest first')
    .addOption(
      new Option('--status <status>', '"all" leaves out the expected ones')
        .choices(['open', 'explained', 'accepted', 'expected', 'closed', 'all'])
        .default('open'),
    )
    .option('--kind <kind>', 'such as out_of_register')
    .option('--counterparty <party>', 'a whole address, account id or name')
    .option('--currency <code>')
    .option('--min-amount <amount>')
    .option('--max-amount <amount>')
    .action(misuseApart(list));
  withGatewayOptions(reconcile.command('explain'))
    .description('explain a finding, on the record')
    .argument('<finding>')
    .argument('<note>')
    .action(misuseApart(explain));
  withGatewayOptions(reconcile.command('accept'))
    .description('sign off withdrawals, and payments without a decision, as legitimate, on the record')
    .argument('<finding...>')
    .requiredOption('--category <category>', 'your own word for the books, such as travel')
    .requiredOption('--note <note>')
    .action(misuseApart(accept));
  withGatewayOptions(reconcile.command('unaccept'))
    .description('take an acceptance back, on the record')
    .argument('<finding...>')
    .requiredOption('--note <note>')
    .action(misuseApart(unaccept));
}

async function list(options: PeriodOptions & Filters & { status: Finding['status'] | 'all' }): Promise<void> {
  const { status, kind, counterparty, currency, minAmount, maxAmount } = options;
  const query = {
    ...periodOf(options),
    ...{ kind, counterparty, currency, minAmount, maxAmount },
    status: status === 'all' ? undefined : status,
  };
  const findings = await Gateway.from(options).list(API.findings.list({ query }));
  if (options.json) printJson(findings);
  else print(describeFindings(findings));
}

async function explain(id: string, note: string, options: GatewayOptions): Promise<void> {
  const finding = await Gateway.from(options).send(API.findings.explain({ id, body: { note } }));
  const { KINDS_TO_ACCEPT } = await import('#contracts');
  const stays =
    KINDS_TO_ACCEPT.includes(finding.kind) && !finding.accountedFor
      ? ' It stays listed, and its period stays discrepancies. If it was legitimate, accept it.'
      : '';
  report(options, finding, `Explained ${finding.id}.${stays}`);
}

async function accept(
  ids: string[],
  options: GatewayOptions & { category: string; note: string },
): Promise<void> {
  const { category, note } = options;
  const { items } = await Gateway.from(options).send(API.findings.accept({ body: { ids, category, note } }));
  const proposed = items.filter(({ status }) => status !== 'accepted').length;
  const rest =
    proposed > 0 ? ` Proposed ${proposed}, which a second person must accept under the same category.` : '';
  report(options, items, `Accepted ${items.length - proposed}.${rest}`);
}

async function unaccept(ids: string[], options: GatewayOptions & { note: string }): Promise<void> {
  const { items } = await Gateway.from(options).send(
    API.findings.unaccept({ body: { ids, note: options.note } }),
  );
  report(options, items, describeFindings(items));
}
