import { grouped, revealed } from './format.js';
import { readTypedAmount } from './typed-amount.js';

it.each([
  ['6,40', '6.40'],
  [' 6.4 ', '6.40'],
  ['1500', '1500'],
  ['1.250,00', '1250.00'],
  ['1,250.00', '1250.00'],
  ['1\u202f250,5', '1250.50'],
  ['1’250', '1250'],
  ['1,000,000', '1000000'],
])('reads %j as %s', (typed, amount) => {
  expect(readTypedAmount(typed)).toEqual({ amount });
});

it.each(['1,250', '1.250'])('does not guess what %s means', (typed) => {
  expect(readTypedAmount(typed).problem).toContain('two ways');
});

it.each(['', '-5', '1e3', '6,4,0', '1,250,00', '0.125', '12 34', '€5'])('refuses %j', (typed) => {
  expect(readTypedAmount(typed)).toHaveProperty('problem');
});

it('groups digits beyond the reach of a float', () => {
  expect(grouped('-12345678901234567890.1234')).toBe('-12,345,678,901,234,567,890.1234');
});

it('spells out a character that would reverse the text after it', () => {
  expect(revealed('pay \u202e04.6')).toBe('pay [U+202E]04.6');
});
