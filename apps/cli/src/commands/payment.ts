import { Option, type Command } from 'commander';
import { API, type Call } from '#api';
import type { Payment, QueryOf, Resolution, ROUTES } from '#contracts';
import { Gateway, withGatewayOptions, type GatewayOptions } from '../gateway.js';
import { describePayments } from '../payments/stop-text.js';
import { report } from '../terminal.js';

async function act(id: string, call: Call<Payment>, options: GatewayOptions): Promise<void> {
  const payment = await Gateway.from(options).send(call);
  report(options, payment, `${id} is ${payment.status}. ${payment.statusMessage ?? ''}`);
}

type ListOptions = GatewayOptions &
  Omit<QueryOf<typeof ROUTES.payments.list>, 'waiting'> & {
    mandate?: string;
    waiting?: boolean;
    all?: boolean;
  };

async function list({
  url,
  apiKey,
  data,
  json,
  mandate,
  waiting,
  all,
  ...filters
}: ListOptions): Promise<void> {
  const gateway = Gateway.from({ url, apiKey, data });
  const { instantOf } = await import('../terms-file.js');
  const query = {
    ...filters,
    rootId:
      mandate === undefined ? undefined : (await gateway.send(API.mandates.get({ id: mandate }))).rootId,
    waiting: waiting ? ('true' as const) : undefined,
    from: instantOf(filters.from, 'start', 'UTC'),
    to: instantOf(filters.to, 'end', 'UTC'),
  };
  const call = API.payments.list({ query });
  const page = all ? { items: await gateway.list(call), next: null } : await gateway.send(call);
  report(
    { json },
    page,
    page.items.length > 0 ? describePayments(page.items) : ['No payment matches.'],
    page.next === null ? [] : [`There are more. Add --cursor ${page.next} or --all.`],
  );
}

export function addPayment(program: Command): void {
  const payment = program.command('payment').description('list, cancel and settle payments');
  withGatewayOptions(payment.command('list'))
    .description('list payments, newest first')
    .option('--status <status>', 'such as approved, held, scheduled, unknown or paid')
    .option('--waiting', 'only those that wait for a pause or the freeze to be lifted')
    .option('--agent <name>')
    .option('--mandate <id>', 'an id or a name, with all its versions and tasks')
    .option('--task <id>', "a task's name, or its id to include the tasks under it")
    .option('--key-id <id>', 'the key that proposed them')
    .option('--payee <id>')
    .option('--invoice <number>')
    .option('--verdict <verdict>', 'ALLOW, HOLD or DENY')
    .option('--rule <rule>', 'the first rule that failed')
    .option('--reason <reason>', 'why it was denied or held, such as duplicate')
    .option('--metadata <key:value>', 'such as costCode:4711')
    .option('--min-amount <amount>')
    .option('--max-amount <amount>')
    .option('--from <instant>', 'a day in UTC, or an instant')
    .option('--to <instant>', 'included')
    .option('--limit <count>', 'on a page; 50 by default')
    .option('--cursor <cursor>', 'go on after an earlier page')
    .option('--all', 'every page')
    .action(list);
  withGatewayOptions(payment.command('cancel <id>'))
    .description(
      'cancel a scheduled or approved payment that is unsent, or take back an unclaimed payout, and free its budget',
    )
    .option('--note <text>', 'kept in the ledger')
    .action((id: string, options: GatewayOptions & { note?: string }) =>
      act(id, API.payments.cancel({ id, body: { note: options.note } }), options),
    );
  withGatewayOptions(payment.command('resolve <id>'))
    .description('record what the PayPal account shows of a payment')
    .addOption(
      new Option('--outcome <outcome>', 'all but paid free the budget')
        .choices(['paid', 'failed', 'returned'])
        .makeOptionMandatory(),
    )
    .requiredOption('--reason <text>', 'how you know; kept in the ledger')
    .option('--reference <id>', "PayPal's id of the transfer")
    .action((id: string, options: GatewayOptions & Resolution) => {
      const { outcome, reason, reference } = options;
      return act(id, API.resolutions.resolve({ id, body: { outcome, reason, reference } }), options);
    });
}
