import { ANN, audits, DAY_MS, HOUR_MS, SILENT, type PaymentHistory } from './payment-history.fixture.js';

const on = (day: string, more = {}) => ({ payAt: `2027-${day}T12:00:00.000Z`, ...more });
const TERMS = { maxTotal: '1000.00', repeatWindow: 'PT0S' };
const pay = (books: PaymentHistory, ...ids: string[]) => ids.forEach((id) => books.release(id).settle(id));
const instruction = {
  amount: '9.00',
  currency: 'EUR',
  rail: 'payout',
  payeeId: 'shop',
  payeeName: 'The Shop',
  account: 'shop@example.com',
};

describe('a release', () =>
  audits(TERMS, [
    [
      'at its date counts once',
      (b) => pay(b.propose('A', '30.00', on('01-03')).wait(3 * DAY_MS), 'A'),
      SILENT,
      { maxTotal: '40.00' },
    ],
    ['before its date', (b) => b.propose('A', '30.00', on('01-03')).release('A'), /before its date/],
    [
      'of a hold before its date',
      (b) => b.propose('A', '30.00', on('01-03', { held: true })).approve('A'),
      /before its date/,
    ],
    [
      'of another amount',
      (b) =>
        b
          .propose('A', '30.00', on('01-03'))
          .wait(3 * DAY_MS)
          .release('A', { instruction }),
      /decided otherwise/,
    ],
    [
      'after it was cancelled',
      (b) =>
        b
          .propose('A', '30.00', on('01-03'))
          .reject('A')
          .wait(3 * DAY_MS)
          .release('A'),
      /decided otherwise/,
    ],
    ['that is missing', (b) => b.propose('A', '30.00', on('01-03')).settle('A'), /no record approves it/],
    [
      'past a new tier',
      (b) =>
        b
          .propose('A', '30.00', on('01-03'))
          .register({ approvalAbove: '20.00' }, 'next')
          .wait(3 * DAY_MS)
          .release('A'),
      /passes 20.00 by now/,
    ],
    [
      'past a new tier, after a complete approval',
      (b) => {
        b.propose('A', '30.00', on('01-03', { held: true })).schedule('A');
        b.register({ approvals: [{ above: '20.00', count: 2 }] }, 'next')
          .wait(3 * DAY_MS)
          .approve('A');
      },
      SILENT,
    ],
    [
      'of a hold that was scheduled short of its approvals',
      (b) => b.propose('A', '30.00', on('01-03', { held: true })).schedule('A', { review: { by: ANN } }),
      /lacks the approval of 2 people/,
      { approvals: [{ above: '20.00', count: 2 }] },
    ],
  ]));

describe('a limit per month', () =>
  audits({ ...TERMS, limits: [{ period: 'month', maxAmount: '50.00' }] }, [
    [
      'counts each payment in the month of its date',
      (b) => b.propose('A', '40.00', on('02-10')).propose('B', '40.00').propose('C', '40.00', on('03-01')),
      SILENT,
    ],
    [
      'adds two dates',
      (b) => b.propose('A', '40.00', on('02-10')).propose('B', '20.00', on('02-01')),
      /per month/,
    ],
    [
      'adds a date to what was paid',
      (b) => b.propose('A', '40.00').propose('B', '20.00', on('01-20')),
      /per month/,
    ],
    [
      'adds what is scheduled, when its month comes',
      (b) =>
        b
          .propose('A', '40.00', on('02-20'))
          .wait(35 * DAY_MS)
          .propose('B', '20.00'),
      /per month/,
    ],
    [
      'frees what was cancelled',
      (b) => b.propose('A', '40.00', on('02-10')).reject('A').propose('B', '40.00', on('02-10')),
      SILENT,
    ],
    [
      'takes no date in the past',
      (b) => b.propose('A', '40.00').propose('B', '20.00', { payAt: '2026-12-01T00:00:00.000Z' }),
      /per month/,
    ],
  ]));

describe('a rolling limit', () =>
  audits({ ...TERMS, limits: [{ rolling: 'P7D', maxAmount: '50.00' }] }, [
    [
      'counts a later date in a window that holds both',
      (b) => b.propose('A', '40.00', on('01-05')).propose('B', '20.00'),
      /in any P7D/,
    ],
    [
      'counts what was paid before the date',
      (b) => b.propose('A', '40.00').propose('B', '20.00', on('01-05')),
      /in any P7D/,
    ],
    [
      'adds no two that share no window',
      (b) => b.propose('A', '25.00').propose('B', '25.00', on('01-11')).propose('C', '20.00', on('01-06')),
      SILENT,
    ],
  ]));

describe('a tier', () =>
  audits({ ...TERMS, approvalAbove: '35.00' }, [
    [
      'adds nothing of other days',
      (b) => b.propose('A', '30.00').propose('B', '30.00', on('01-03')).propose('C', '30.00', on('01-04')),
      SILENT,
    ],
    [
      'adds payments of one date',
      (b) => b.propose('A', '30.00', on('01-03')).propose('B', '30.00', on('01-03')),
      /passes 35.00/,
    ],
    [
      'adds a date to a payment now',
      (b) => b.propose('A', '30.00', on('01-01')).propose('B', '30.00'),
      /passes 35.00/,
    ],
    [
      'adds a payment now to a date',
      (b) => b.propose('A', '30.00').propose('B', '30.00', on('01-01')),
      /passes 35.00/,
    ],
    [
      'frees what was cancelled',
      (b) => b.propose('A', '30.00', on('01-03')).reject('A').propose('B', '30.00', on('01-03')),
      SILENT,
    ],
  ]));

describe('a shared budget', () => {
  const twoPayments = (second: string) => (b: PaymentHistory) => {
    const budgets = [{ name: 'all', version: 1, limitUsage: [] }];
    const limits = [{ period: 'month', maxAmount: '50.00' }];
    b.write('budget/all', 'budget.set', { name: 'all', version: 1, currency: 'EUR', limits, by: ANN });
    b.propose('A', '40.00', on('02-10', { budgets })).propose(
      'B',
      '30.00',
      on(second, { budgets, root: 'other' }),
    );
    pay(b.wait(90 * DAY_MS), 'A', 'B');
  };
  audits(TERMS, [
    ['keeps months apart', twoPayments('03-10'), SILENT],
    ['adds dates of one month', twoPayments('02-01'), /shared budget "all"/],
  ]);
});

describe('a repeat', () =>
  audits({ maxTotal: '1000.00' }, [
    [
      "is not next month's rent",
      (b) =>
        pay(
          b
            .propose('A', '9.00', on('03-01'))
            .propose('B', '9.00', on('02-01'))
            .wait(90 * DAY_MS),
          'B',
          'A',
        ),
      SILENT,
    ],
    [
      'has the same date, whenever it was decided',
      (b) =>
        pay(
          b
            .propose('A', '9.00', on('02-01'))
            .wait(5 * HOUR_MS)
            .propose('B', '9.00', on('02-01'))
            .wait(40 * DAY_MS),
          'A',
          'B',
        ),
      /repeat window/,
    ],
  ]));
