import { checkBalance, type BalanceRow } from './index.js';

const day = (number: number): string => new Date(Date.UTC(2025, 2, number)).toISOString();
const row = (code: string, amount: string, more: Partial<BalanceRow> = {}): BalanceRow => ({
  transactionId: code,
  code,
  status: 'S',
  money: { amount, currency: 'EUR' },
  initiatedAt: day(5),
  ...more,
});
const kindFor = (closing: string, ...rows: BalanceRow[]): string =>
  checkBalance(
    {
      from: Date.parse(day(1)),
      to: Date.parse(day(10)),
      opening: [{ amount: '100.00', currency: 'EUR' }],
      closing: [{ amount: closing, currency: 'EUR' }],
    },
    rows,
  ).kind;

it('leaves holds out, so that a reserve cannot stand in for a missing debit of its size', () => {
  expect([kindFor('100.00', row('T2103', '-30.00')), kindFor('70.00', row('T2103', '-30.00'))]).toEqual([
    'agree',
    'differ',
  ]);
});

it('counts a late row from its start or from its completion, and in no other way', () => {
  const late = row('T0300', '40.00', { updatedAt: day(12) });
  expect(['140.00', '100.00', '130.00'].map((closing) => kindFor(closing, late))).toEqual([
    'agree',
    'agree',
    'differ',
  ]);
});

it('does not let pending funding hide that the payment which it funds is missing', () => {
  const funding = row('T0300', '30.00', { status: 'P', relatedId: 'T0000' });
  expect([kindFor('100.00', funding), kindFor('70.00', funding, row('T0000', '-30.00'))]).toEqual([
    'differ',
    'agree',
  ]);
});
