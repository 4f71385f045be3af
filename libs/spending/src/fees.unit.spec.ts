import { exceedsAllowance, feeAllowanceOf, feeTaken } from './fees.js';

const DEFAULTS = { payoutFeePercent: '2', payoutFeeMinimum: '0.25' };

it.each([
  ['100.00', 'EUR', 200n],
  ['0.01', 'USD', 25n],
  ['12.50', 'EUR', 25n],
  ['12.51', 'EUR', 26n],
  ['10', 'JPY', 100n],
  ['151', 'JPY', 400n],
])('reserves for a payout of %s %s an allowance of %d hundredths', (amount, currency, cents) => {
  expect(feeAllowanceOf({ rail: 'payout', amount, currency }, DEFAULTS)).toBe(cents);
});

it('takes a share with decimals exactly', () => {
  const payout = { rail: 'payout', amount: '1000.00', currency: 'EUR' };
  expect(feeAllowanceOf(payout, { ...DEFAULTS, payoutFeePercent: '2.9' })).toBe(2_900n);
});

it.each(['order', 'refund'])('reserves nothing for the fee of %s', (rail) => {
  expect(feeAllowanceOf({ rail, amount: '100.00', currency: 'EUR' }, DEFAULTS)).toBeUndefined();
});

it.each([
  ['a lower fee, while it is open', { amount: '0.10', currency: 'EUR' }, false, 25n, false],
  ['a lower fee, once it is paid', { amount: '0.1', currency: 'EUR' }, true, 10n, false],
  ['a higher fee at once', { amount: '0.32', currency: 'EUR' }, false, 32n, true],
  ['the allowance where PayPal names no fee', undefined, true, 25n, false],
  ['the allowance for a fee in another currency', { amount: '0.10', currency: 'USD' }, true, 25n, true],
])('counts %s', (_name, fee, isPaid, cents, alerts) => {
  expect([feeTaken(25n, fee, 'EUR', isPaid), exceedsAllowance(25n, fee, 'EUR')]).toEqual([cents, alerts]);
});
