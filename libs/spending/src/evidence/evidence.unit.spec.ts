import { readFileSync } from 'node:fs';
import { breachesFor, finds } from './reasons.fixture.js';

it.each([
  [
    '6.40',
    ['6,40', '€6.40', 'EUR6.40', '6.40EUR', 'costs 6.40.', '(6,40 €)', '6.4', 'Qty 2 6.40', '価格6.40ユーロ'],
    [
      '16,40',
      '6.405',
      '6.40.1',
      '1,6.40',
      '640',
      'A6.40',
      '6.40%',
      '6.41',
      '6.40円',
      '$6.40',
      '6.40 usd',
      '2 USD 6.40',
      '6.40 kr 3 €',
      '6€41',
    ],
  ],
  [
    '1234.50',
    ['1.234,50', '1 234,50', '1\u00a0234,50', '1\u202f234,50', '1,234.50', "1'234.50", '1234.5'],
    ['11.234,50', '1.234.50', '2,001,234.50'],
  ],
  ['234.50', ['234,50', '2026 234,50'], ['1 234,50', '1.234,50']],
  [
    '12.00',
    ['12,-', '12.00', '€12, please', '$3 €12', '3.00 USD 12.00 EUR', '12 € on 3 May'],
    [
      '12',
      '12.50',
      '120',
      '2026-12-25',
      '12:30',
      '12 000',
      'INV-12',
      '#12',
      '0.12',
      '.12',
      '12 March',
      'Mar 12',
      '12. März',
      '12月',
      '3€12',
      '3¹²',
      '1万12',
      '12 %',
    ],
  ],
  [
    '120.00',
    [
      ...[
        'Paper\t2\t120.00',
        'Paper     2     120.00',
        '2026-12-25 120.00',
        '25/12/26 120.00 EUR',
        '10:30 120.00',
      ],
      ...[
        '<span>2</span><span>120.00</span>',
        '<b>Total</b><b>120,00</b>',
        '**€**120',
        '130 USD (120.00 EUR)',
      ],
      ...['EUR: 120', '120 (EUR)', '€120 (USD 130)', 'Total€120', '120<sup>00</sup>', '€12\u200b0'],
    ],
    [
      ...[
        'USD: 120.00',
        '120.00 (USD)',
        'Amount (USD): 120.00',
        '120 US dollars',
        '120 U.S. dollars',
        '120 pounds',
      ],
      ...[
        '<span class="sign">$</span><span>120.00</span>',
        '**USD** 120',
        '$-120',
        '$(120.00)',
        'USD\u200f 120',
      ],
      ...['120,\u2013 USD', 'SFr. 120', 'CAD$120', 'Total$120', '₴120', '120원', '120 руб.', '120 cents'],
      ...['1\u200b120', '1\u02bc120', '120<sup>50</sup>', '<b>120</b>,<small>50</small>', '120·50'],
    ],
  ],
  ['2120.00', ['2 120.00'], ['Paper\t2\t120.00', 'Paper     2     120.00']],
  [
    '25.00',
    ['€25 / month', '10\u201325 €', '1. 25.00'],
    [
      'am 25. 12. 2026',
      '2026. 12. 25.',
      '25 / 12 / 2026',
      '2026\u201312\u201325',
      '25/Dec/2026',
      '12월 25일',
    ],
  ],
  ['2026.00', ['€2026'], ['2026', '25. 12. 2026', '2026\u201112\u201125', '25/Dec/2026', '2026년']],
  [
    '19.99',
    ['<span>€</span><span>19<span>.</span></span><span>99</span>', '19<sup>99</sup> €'],
    ['<span>$</span><span>19<span>.</span></span><span>99</span>'],
  ],
])('finds %s only as a number of its own', (amount, present, absent) => {
  const found = (text) => finds('amount', { text, amount });
  expect(present.filter((text) => !found(text))).toEqual([]);
  expect(absent.filter(found)).toEqual([]);
});

it.each([
  ['US $12', 'USD', 'CAD'],
  ['12 $ US', 'USD', 'CAD'],
  ['CAD$12', 'CAD', 'USD'],
  ['CN¥12', 'CNY', 'JPY'],
])('takes %s as %s and not %s', (text, own, other) => {
  expect([own, other].map((currency) => finds('amount', { text, amount: '12.00', currency }))).toEqual([
    true,
    false,
  ]);
});

it.each(['\u0301\u0316', '\u0301\uff9e', '\u0301\u200d\u0316'])(
  'never normalises a long run of the marks %j, which takes quadratic time',
  (marks) => {
    const { normalize } = String.prototype;
    let longest = 0;
    String.prototype.normalize = function (form) {
      longest = Math.max(longest, this.length);
      return normalize.call(this, form);
    };
    const text = `Shop 6.40 a${marks.repeat(5_000)}`;
    try {
      expect(breachesFor({ text })).toEqual([]);
    } finally {
      String.prototype.normalize = normalize;
    }
    expect(longest).toBeLessThan(50);
  },
);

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
  expect(finds('payee', { text, payeeName: name })).toBe(expected);
});

it.each(
  ['evidence', 'bills'].flatMap((name) =>
    JSON.parse(readFileSync(new URL(`${name}.fixture.json`, import.meta.url), 'utf8')),
  ),
)('judges $amount $currency by $text as $right', (given) => {
  expect(breachesFor(given)[0]?.reason ?? 'ALLOW').toBe(given.right);
});
