import type { Command } from 'commander';
import { API } from '#api';
import type { Balances, CurrencyBalance } from '#contracts';
import { counted, grouped, money, withMoney } from '#words';
import { Gateway, withGatewayOptions, type GatewayOptions } from '../gateway.js';
import { report, section, table } from '../terminal.js';

const COMMITMENTS = [
  ['sent', 'Sent since'],
  ['approved', 'Approved'],
  ['held', 'Held'],
  ['scheduled', 'Scheduled'],
] as const;

function describeCommitments(balance: CurrencyBalance): string[] {
  const { currency, message } = balance;
  const rows = COMMITMENTS.filter(([kind]) => balance[kind].count > 0).map(([kind, label]) => {
    const { count, amount, fees } = balance[kind];
    return [
      label,
      money(amount, currency),
      `in ${counted(count, 'payment')}, and ${money(fees, currency)} for fees`,
    ];
  });
  return section(withMoney(message), table(rows));
}

function describeBalances({ items, unknownBecause }: Balances): string[] {
  if (items.length === 0)
    return [`PayPal's balance is not known. ${unknownBecause ?? 'PayPal gives none.'} No payment is open.`];
  const rows = items.map(({ currency, available, ageSeconds, needed, shortOn }) => [
    currency,
    available === null ? 'not known' : grouped(available),
    ageSeconds === null ? '' : counted(Math.round(ageSeconds / 60), 'minute'),
    grouped(needed),
    shortOn ?? '',
  ]);
  return [
    ...table([['CURRENCY', 'AVAILABLE', 'AGE', 'NEEDED', 'SHORT ON'], ...rows]),
    ...items.flatMap(describeCommitments),
  ];
}

export function addBalance(program: Command): void {
  withGatewayOptions(program.command('balance'))
    .description("show PayPal's balance, what open payments will take of it, and when it falls short")
    .action(async (options: GatewayOptions) => {
      const balances = await Gateway.from(options).send(API.balance.read());
      report(options, balances, describeBalances(balances));
    });
}
