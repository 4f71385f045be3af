import fc from 'fast-check';
import {
  centsRoundedUp,
  formatAmount,
  hasValidPrecision,
  isSameAmount,
  parseCents,
  toCents,
} from './index.js';

it.each([
  ['242.8', 'EUR', '242.80'],
  ['10000.00', 'JPY', '10000'],
  ['-0.05', 'USD', '-0.05'],
  ['1000.50', 'HUF', '1000.50'],
])('spells %s %s as %s', (amount, currency, spelled) => {
  expect(formatAmount(toCents(amount), currency)).toBe(spelled);
});

it.each(['6,40', 'NaN', '1e400', '', ' 1', '.5', '1.', '10.505', '١٢'])(
  'does not read %j as cents',
  (text) => {
    expect(parseCents(text)).toBeUndefined();
  },
);

it.each([
  ['10.50', 'EUR', true],
  ['10.505', 'EUR', false],
  ['1.000', 'EUR', false],
  ['1000.00', 'HUF', true],
  ['1000.50', 'HUF', false],
])('judges the precision of %s %s as %s', (amount, currency, valid) => {
  expect(hasValidPrecision(amount, currency)).toBe(valid);
});

it('rounds a fraction of a cent up', () => {
  expect(centsRoundedUp('40.0001')).toBe(4001n);
});

it('compares amounts by value', () => {
  expect([isSameAmount('1.0', '1.00'), isSameAmount('1.0', '1.01'), isSameAmount('x', 'x')]).toEqual([
    true,
    false,
    false,
  ]);
});

it('reads back what it writes, beyond the range of a float', () => {
  const cents = fc.bigInt({ min: -(10n ** 25n), max: 10n ** 25n });
  fc.assert(
    fc.property(cents, fc.constantFrom('EUR', 'JPY'), (value, currency) => {
      expect(toCents(formatAmount(value, currency))).toBe(value);
    }),
    { seed: 1 },
  );
});
