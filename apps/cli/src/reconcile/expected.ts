import { Option, type Command } from 'commander';
import { API, type Call } from '#api';
import type { BodyOf, ExpectedPayment, Limit, ROUTES } from '#contracts';
import { UsageError } from '../failure.js';
import { Gateway, withGatewayOptions, type GatewayOptions } from '../gateway.js';
import { report, table } from '../terminal.js';
import { misuseApart } from './status.js';

type Terms = Omit<BodyOf<typeof ROUTES.expectedPayments.state>, 'name' | 'limits'>;
type AddOptions = GatewayOptions & Terms & { per?: Limit['period']; maxAmount?: string; maxCount?: string };

export function addExpected(reconcile: Command): void {
  const expected = reconcile
    .command('expected')
    .description('state what will leave the account without a decision');
  withGatewayOptions(expected.command('add'))
    .description('state a subscription, a planned payment, or refunds or withdrawals by staff, on the record')
    .argument('<name>')
    .option('--counterparty <party>', "an address, account id or name, as PayPal's records show it")
    .addOption(new Option('--kind <kind>', 'in place of a counterparty').choices(['refund', 'withdrawal']))
    .requiredOption('--currency <code>')
    .requiredOption('--max-per-payment <amount>')
    .option('--max-amount <amount>', 'in all, or in each --per')
    .option('--max-count <count>', 'in all, or in each --per')
    .addOption(new Option('--per <period>').choices(['day', 'week', 'month', 'quarter', 'year']))
    .requiredOption('--valid-from <day>', 'the first day, or an instant')
    .requiredOption('--valid-until <day>', 'the last day, or an instant, which is left out')
    .option('--time-zone <zone>', 'of days and periods (default: the accounting zone, or else UTC)')
    .requiredOption('--reason <reason>')
    .action(misuseApart(add));
  withGatewayOptions(expected.command('list'))
    .description('list them with their use, newest first')
    .action(async (options: GatewayOptions) => {
      const items = await Gateway.from(options).list(API.expectedPayments.list());
      report(options, items, items.length === 0 ? 'No payment is expected.' : describe(items));
    });
  withGatewayOptions(expected.command('confirm'))
    .description('be the second person, while duties are separated')
    .argument('<id>')
    .action((id: string, options: GatewayOptions) => change(API.expectedPayments.confirm({ id }), options));
  withGatewayOptions(expected.command('end'))
    .description('end one early, on the record')
    .argument('<id>')
    .option('--at <instant>', 'now by default; what it covered from then on becomes a finding')
    .option('--reason <reason>')
    .action(
      misuseApart((id: string, options: GatewayOptions & { at?: string; reason?: string }) =>
        change(API.expectedPayments.end({ id, body: { at: options.at, reason: options.reason } }), options),
      ),
    );
  withGatewayOptions(expected.command('withdraw'))
    .description('take back one that was stated by mistake; all that it covered becomes a finding')
    .argument('<id>')
    .argument('<reason>')
    .action(
      misuseApart((id: string, reason: string, options: GatewayOptions) =>
        change(API.expectedPayments.withdraw({ id, body: { reason } }), options),
      ),
    );
}

async function add(name: string, options: AddOptions): Promise<void> {
  const { counterparty, kind, currency, maxPerPayment, validFrom, validUntil, timeZone, reason } = options;
  const { per: period, maxAmount, maxCount } = options;
  if (maxCount !== undefined && !/^[1-9]\d{0,8}$/.test(maxCount))
    throw new UsageError('--max-count must be a whole number above 0.');
  const isLimited = (period ?? maxAmount ?? maxCount) !== undefined;
  const limits = isLimited ? [{ period, maxAmount, maxCount: Number(maxCount) || undefined }] : undefined;
  const body = {
    name,
    counterparty,
    kind,
    currency,
    maxPerPayment,
    limits,
    validFrom,
    validUntil,
    timeZone,
    reason,
  };
  await change(API.expectedPayments.state({ body }), options);
}

async function change(call: Call<ExpectedPayment>, options: GatewayOptions): Promise<void> {
  const item = await Gateway.from(options).send(call);
  const { id, status, use } = item;
  report(
    options,
    item,
    describe([item]),
    status === 'awaiting_confirmation'
      ? [`It covers nothing until a second person runs "outlay reconcile expected confirm ${id}".`]
      : [],
    use.statedAfter > 0
      ? [`It was stated after ${use.statedAfter} of the payments that it covers, and reports say so.`]
      : [],
  );
}

function boundsOf({ maxPerPayment, use }: ExpectedPayment): string {
  const limits = use.limits.map(({ period, rolling, usedAmount, maxAmount, usedCount, maxCount }) => {
    const parts = [
      maxAmount && `${usedAmount} of ${maxAmount}`,
      maxCount && `${usedCount} of ${maxCount} payments`,
    ];
    const span = period ?? rolling;
    return `${parts.filter(Boolean).join(' and ')} ${span ? `per ${span}` : 'in all'}`;
  });
  return [`${maxPerPayment} each`, ...limits].join('; ');
}

function describe(items: readonly ExpectedPayment[]): string[] {
  return table([
    ['ID', 'NAME', 'STATUS', 'FOR', 'USED', 'BOUNDS', 'FROM', 'UNTIL', 'BY'],
    ...items.map((item) => [
      item.id,
      item.name,
      item.isWithdrawn ? 'withdrawn' : item.status,
      item.counterparty ?? `any ${item.kind}`,
      `${item.use.amount} ${item.currency} in ${item.use.count}`,
      boundsOf(item),
      item.validFrom,
      item.ending?.endsAt ?? item.validUntil,
      [item.by, item.confirmation?.by].flatMap((person) => person?.name ?? []).join(', '),
    ]),
  ]);
}
