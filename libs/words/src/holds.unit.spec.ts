import { causesOf } from './holds.js';

const plain = (text) => text.replaceAll('\u00a0', ' ');
const concerns = [{ reason: 'account_change', message: 'A request is open.' }];

it.each([
  [{ tiers: [{ above: '10.00', count: 1 }] }, ['The agent may pay at most 10.00 EUR alone.']],
  [{ tiers: [{ above: '0.00', count: 1 }] }, ['The agent may pay at most 0.00 EUR alone.']],
  [{ tiers: [{ above: '0.00', count: 1 }], concerns }, ['A request is open.']],
  [
    { tiers: [{ above: '50.00', count: 1 }], concerns, addedAmount: '40.00' },
    [
      'A request is open.',
      'The agent may pay at most 50.00 EUR to one account within 24 hours without a person. Earlier payments add 40.00 EUR.',
    ],
  ],
  [
    { tiers: [{ above: '50.00', count: 1, within: 'P7D' }] },
    ['The agent may pay at most 50.00 EUR to one payee within 7 days. Earlier payments count.'],
  ],
])('says why 20.00 is held under %j', (held, texts) => {
  expect(causesOf({ amount: '20.00', currency: 'EUR', ...held }).map(({ text }) => plain(text))).toEqual(
    texts,
  );
});
