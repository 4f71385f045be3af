import { ANN, audits, DAY_MS, HOUR_MS, SILENT } from './payment-history.fixture.js';

const LIMIT = { period: 'year', maxAmount: '50.00' };
const dayOf = (books) => new Date(books.timeMs).toISOString().slice(0, 10);

/** A budget in dollars, for mandates in euros. */
function setUp(books, version = 1, value = '2') {
  const add = (stream, type, data) => books.add('mandate-policy', stream, type, { ...data, by: ANN });
  if (version === 1)
    add('budget/all', 'budget.set', { name: 'all', version, currency: 'USD', limits: [LIMIT] });
  const rate = { from: 'EUR', to: 'USD', rate: value, day: dayOf(books) };
  add('rates', 'rates.set', { version, rates: [rate] });
  return { ...rate, version };
}

const at = (rate, more = {}) => ({
  budgets: [
    {
      name: 'all',
      version: 1,
      limitUsage: [{ ...LIMIT, usedAmount: '0.00', usedCount: 0, resetsAt: null }],
      ...(rate && { currency: 'USD', rates: [rate] }),
      ...more,
    },
  ],
});

describe('a shared budget in another currency', () => {
  audits({ budgets: ['all'], repeatWindow: 'PT0S' }, [
    ['takes what fits with its fee', (books) => books.paid('A', '24.75', at(setUp(books))), SILENT],
    [
      'does not take a cent more',
      (books) => books.propose('A', '24.76', at(setUp(books))),
      /passes the limit/,
    ],
    [
      'is recounted at the rate of each payment',
      (books) => books.paid('A', '15.00', at(setUp(books))).paid('B', '9.00', at(setUp(books, 2, '2.2'))),
      /payment B passes the limit/,
    ],
    ['needs a rate', (books) => [setUp(books), books.paid('A', '1.00', at(undefined))], /states no rate/],
    [
      'needs a rate into its own currency',
      (books) => [setUp(books), books.paid('A', '1.00', at(undefined, { currency: 'EUR', rates: [] }))],
      /states no rate/,
    ],
    [
      'needs a rate that was set',
      (books) => books.paid('A', '1.00', at({ ...setUp(books), rate: '1' })),
      /no record sets/,
    ],
    [
      'takes one that is yet to be chained',
      (books) => books.paid('A', '1.00', at({ ...setUp(books), rate: '1', version: 2 })),
      SILENT,
    ],
    [
      'refuses one that had been replaced',
      (books) => {
        const [old] = [setUp(books), setUp(books, 2, '2.1')];
        books.wait(HOUR_MS).paid('A', '1.00', at(old));
      },
      /had been replaced/,
    ],
    [
      'keeps the rate of a hold that is approved after it was replaced',
      (books) => {
        books.propose('A', '1.00', { ...at(setUp(books)), held: true });
        setUp(books, 2, '2.1');
        books.wait(40 * DAY_MS).approve('A');
      },
      SILENT,
    ],
    [
      'refuses one that is too old',
      (books) => {
        const rate = setUp(books);
        books.wait(32 * DAY_MS).paid('A', '1.00', at(rate));
      },
      /over 31 days old/,
    ],
  ]);
});
