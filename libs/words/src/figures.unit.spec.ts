import { grouped, money, withMoney } from './figures.js';

it('groups digits beyond the reach of a float', () => {
  expect(grouped('-12345678901234567890.1234')).toBe('-12,345,678,901,234,567,890.1234');
});

it.each([
  ['1250', 'EUR', '1,250.00 EUR'],
  ['1500.00', 'JPY', '1,500 JPY'],
  ['1500.5', 'JPY', '1,500.50 JPY'],
  ['10.500', 'EUR', '10.500 EUR'],
  ['840', 'USDC', '840 USDC'],
])('spells %s %s as %s', (amount, currency, spelled) => {
  expect(money(amount, currency)).toBe(spelled.replace(' ', '\u00a0'));
});

it("formats the amounts in Outlay's sentences, and not what they quote", () => {
  expect(withMoney('4200.00 is more than 2500 EUR for "A 1234.00 EUR" since 2026 UTC.')).toBe(
    '4,200.00 is more than 2,500.00\u00a0EUR for "A 1234.00 EUR" since 2026 UTC.',
  );
});
