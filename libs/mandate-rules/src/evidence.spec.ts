import { toCents } from '#money';
import { mentionsAmount, mentionsName } from './index.js';

it.each([
  [
    '6.40',
    ['6,40', '€6.40', 'EUR6.40', '6.40EUR', 'costs 6.40.', '(6,40 €)', '6.4', 'Qty 2 6.40', '価格6.40円'],
    ['16,40', '6.405', '6.40.1', '1,6.40', '640', 'A6.40', '6.40%', '6.41'],
  ],
  [
    '1234.50',
    ['1.234,50', '1 234,50', '1\u00a0234,50', '1\u202f234,50', '1,234.50', "1'234.50", '1234.5'],
    ['11.234,50', '1.234.50', '2,001,234.50'],
  ],
  ['234.50', ['234,50', '2026 234,50'], ['1 234,50', '1.234,50']],
  [
    '12.00',
    ['12', '12,-', '12.00', '$12, please'],
    ['12.50', '120', '2026-12-25', '12:30', '12 000', 'INV-12', '#12', '0.12', '.12'],
  ],
])('finds %s only as a number of its own', (amount, present, absent) => {
  const found = (text) => mentionsAmount(text, toCents(amount), 'EUR');
  expect(present.filter((text) => !found(text))).toEqual([]);
  expect(absent.filter(found)).toEqual([]);
});

it.each([
  ['Sold by THE CORNER\nBookshop.', 'The Corner Bookshop', true],
  ['bookshop, London', 'bookshop', true],
  ['ebookshop', 'bookshop', false],
  ['bookshop-outlet', 'bookshop', false],
  ['b\u043eokshop', 'bookshop', false],
  ['from A+B (UK) Ltd.', 'A+B (UK) Ltd.', true],
  ['これは山田書店です', '山田書店', true],
  ['anything', ' ', false],
])('%j names %j: %s', (text, name, expected) => {
  expect(mentionsName(text, name)).toBe(expected);
});
