import { boundsOf, duration, openingOf, passagesOf, revealed, withoutPadding } from './format.js';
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

it('spells out a character that would reverse the text after it', () => {
  expect(revealed('pay \u202e04.6')).toBe('pay [U+202E]04.6');
});

it('names a run of blank lines, and keeps paragraphs', () => {
  expect(withoutPadding(`a\n\nb${'\n \r'.repeat(9)}\nc`)).toBe('a\n\nb\n[9 blank lines]\nc');
});

it('cuts a text by lines as well as by characters', () => {
  expect(openingOf('a\n'.repeat(100)).split('\n')).toHaveLength(12);
  expect(openingOf('a'.repeat(1_000))).toHaveLength(900);
});

it.each([
  ['2026-01-01T00:00:00.400Z', 'Under a second'],
  ['2026-01-01T00:01:59Z', '1 minute'],
  ['2026-02-01T00:00:00Z', '31 days'],
])('gives the length of a span up to %s', (to, length) => {
  expect(duration('2026-01-01T00:00:00Z', to)).toBe(length);
});

it('adds the passage around each match that the opening lacks', () => {
  const text = `Shop ${'.'.repeat(2_000)} 6.40 ${'.'.repeat(2_000)}`;
  expect(passagesOf(text, [/6\.40/, /Shop/, /absent/])).toEqual([
    openingOf(text),
    expect.stringMatching(/^\.+ 6\.40 \.+$/),
  ]);
});

it('bounds a day on which the clocks change', () => {
  expect(boundsOf('2026-03-29', 'Europe/Berlin')).toEqual({
    first: '2026-03-28T23:00:00.000Z',
    last: '2026-03-29T21:59:59.999Z',
  });
});
