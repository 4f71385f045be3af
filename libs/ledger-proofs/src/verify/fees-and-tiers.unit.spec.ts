import {
  AGENT,
  ANN,
  audits,
  DAY_MS,
  HOUR_MS,
  MINUTE_MS,
  SILENT,
  type PaymentHistory,
} from './payment-history.fixture.js';

describe('fees', () => {
  const daily = { maxTotal: '100.00', limits: [{ period: 'day', maxAmount: '20.00' }] };
  audits({ maxTotal: '20.00', repeatWindow: 'PT0S' }, [
    ['fill a total to the cent', (b) => b.paid('A', '10.00', { fee: '0.20' }).paid('B', '9.55'), SILENT],
    [
      'count as booked',
      (b) => b.paid('A', '10.00', { fee: '0.30' }).paid('B', '9.46'),
      /B takes root to 20.01 with fees/,
    ],
    [
      'count as reserved while open',
      (b) => b.propose('A', '10.00').settle('A', 'pending', '0.20').paid('B', '9.55'),
      /B takes root to 20.05/,
    ],
    [
      'count as reserved in another currency',
      (b) => b.propose('A', '10.00').settle('A', 'paid', '9.00', 'USD').paid('B', '9.50'),
      SILENT,
    ],
    [
      'are freed with their payment',
      (b) => b.propose('A', '19.00').settle('A', 'failed', '0.25').paid('B', '19.75'),
      SILENT,
    ],
    ['may prove larger than reserved', (b) => b.paid('A', '19.75', { fee: '1.00' }), SILENT],
    [
      'must be reserved for a payout',
      (b) => b.paid('A', '1.00', { feeAllowance: undefined }),
      /A reserves nothing/,
    ],
    [
      'are not reserved for a refund',
      (b) => b.paid('A', '20.00', { payee: 'customers', captureId: 'C1' }),
      SILENT,
    ],
    [
      'did not count before',
      (b) => b.paid('A', '10.00', { old: true, fee: '0.20' }).paid('B', '10.00', { old: true }),
      SILENT,
    ],
    [
      'of earlier payments count now',
      (b) => b.paid('A', '10.00', { old: true, fee: '0.20' }).paid('B', '9.56'),
      /B takes root to 20.01/,
    ],
    [
      'come to an older hold with its approval',
      (b) =>
        b
          .propose('A', '10.00', { old: true, held: true })
          .approve('A', { feeAllowance: '0.25' })
          .paid('B', '9.51'),
      /B takes root to 20.01/,
    ],
    [
      'may take an older hold past the total',
      (b) => b.propose('A', '20.00', { old: true, held: true }).approve('A', { feeAllowance: '0.40' }),
      SILENT,
    ],
    [
      'must come to an older hold',
      (b) => b.propose('A', '5.00', { old: true, held: true }).paid('B', '1.00').approve('A'),
      /A reserves nothing/,
    ],
    [
      'are not escaped by an old version',
      (b) => b.paid('A', '1.00').paid('B', '1.00', { old: true }),
      /B follows the rules of an earlier release/,
    ],
    [
      'fill a limit',
      (b) => b.paid('A', '10.00', { fee: '0.20' }).paid('B', '9.55').wait(DAY_MS).paid('C', '19.75'),
      SILENT,
      daily,
    ],
    [
      'pass a limit',
      (b) => b.paid('A', '10.00', { fee: '0.20' }).paid('B', '9.56'),
      /B passes the limit per day/,
      daily,
    ],
  ]);
});

describe('a limit per payee', () => {
  audits({ limits: [{ period: 'day', per: 'payee', maxAmount: '15.00' }] }, [
    [
      'counts the account',
      (b) => b.paid('A', '10.00', { old: true }).paid('B', '9.00', { payee: 'twin' }),
      /B passes the limit/,
    ],
    [
      'counted the id before',
      (b) => b.paid('A', '10.00', { old: true }).paid('B', '9.00', { old: true, payee: 'twin' }),
      SILENT,
    ],
  ]);
});

describe('a shared budget', () => {
  const limit = { period: 'year', maxAmount: '20.00' };
  const define = (b: PaymentHistory) =>
    b.write('budget/ads', 'budget.set', {
      name: 'ads',
      version: 1,
      currency: 'EUR',
      limits: [limit],
      by: ANN,
    });
  const stating = (usedAmount: string, more = {}) => ({
    budgets: [
      { name: 'ads', version: 1, limitUsage: [{ ...limit, usedAmount, usedCount: 0, resetsAt: null }] },
    ],
    ...more,
  });
  audits({ budgets: ['ads'] }, [
    ['must fit the allowance', (b) => b.propose('A', '10.00', stating('9.80')), /A passes the limit/],
    [
      'is recounted with fees',
      (b) =>
        define(b)
          .paid('A', '10.00', stating('0'))
          .paid('B', '9.60', stating('0', { root: 'other' })),
      /B passes the limit/,
    ],
    [
      'is filled by a replica whose clock is behind',
      (b) =>
        define(b)
          .wait(HOUR_MS)
          .paid('A', '10.00', stating('0', { fee: '0.05' }))
          .wait(-MINUTE_MS)
          .paid('B', '9.70', stating('10.05', { root: 'other' })),
      SILENT,
    ],
  ]);
});

describe('a tier', () => {
  const within = (length: string) => ({
    approvalAbove: undefined,
    approvals: [{ above: '10.00', count: 1, within: length }],
  });
  const refund = (captureId: string) => ({ payee: 'customers', captureId });
  const ASKS = /^The decision on payment B asks no person/;
  audits({ approvalAbove: '10.00', repeatWindow: 'PT0S' }, [
    [
      'adds what the account got unattended',
      (b) => b.paid('A', '6.00').paid('B', '4.01', { payee: 'twin' }),
      ASKS,
    ],
    [
      'adds payments of the release before',
      (b) => b.paid('A', '6.00', { old: true }).paid('B', '6.00'),
      ASKS,
    ],
    [
      'adds a payment that proved paid',
      (b) => b.propose('A', '6.00').settle('A', 'failed').settle('A').paid('B', '6.00'),
      ASKS,
    ],
    [
      'adds by capture',
      (b) =>
        b.paid('A', '6.00', refund('C1')).paid('C', '6.00', refund('C2')).paid('B', '6.00', refund('C1')),
      ASKS,
    ],
    ['adds no fees', (b) => b.paid('A', '6.00').paid('B', '4.00'), SILENT],
    [
      'added nothing before',
      (b) => b.paid('A', '6.00', { old: true }).paid('B', '6.00', { old: true }),
      SILENT,
    ],
    [
      'leaves out what a person approved',
      (b) => b.paid('A', '16.00', { held: true }).paid('B', '10.00'),
      SILENT,
    ],
    [
      'leaves out what was freed',
      (b) => b.propose('A', '6.00').settle('A', 'failed').paid('B', '10.00'),
      SILENT,
    ],
    [
      'leaves out other accounts and mandates',
      (b) => b.paid('A', '6.00', { payee: 'cafe' }).paid('C', '6.00', { root: 'other' }).paid('B', '6.00'),
      SILENT,
    ],
    ['forgets after a day', (b) => b.paid('A', '6.00').wait(DAY_MS).paid('B', '10.00'), SILENT],
    [
      'forgets what a slow clock dated',
      (b) => b.paid('A', '1.00').wait(-HOUR_MS).paid('C', '6.00').wait(DAY_MS).paid('B', '9.00'),
      SILENT,
    ],
    ['adds nothing within PT0S', (b) => b.paid('A', '10.00').paid('B', '10.00'), SILENT, within('PT0S')],
    ['judges the amount within PT0S', (b) => b.paid('B', '10.01'), ASKS, within('PT0S')],
    [
      'adds holds of the account within a time',
      (b) => b.paid('A', '16.00', { held: true }).paid('B', '1.00', { payee: 'twin' }),
      ASKS,
      within('P2D'),
    ],
  ]);
});

describe('a hold with only a concern', () => {
  const held = (b: PaymentHistory) =>
    b.propose('A', '5.00', { held: true, concerns: [{ reason: 'account_change', message: 'Open.' }] });
  audits({}, [
    ['is released by a person', (b) => held(b).approve('A'), SILENT],
    [
      'is not released by nobody',
      (b) => held(b).approve('A', { review: undefined }),
      /A lacks the approval of one person/,
    ],
    [
      'is not released by its agent',
      (b) => held(b).approve('A', { review: { by: AGENT } }),
      /A lacks the approval/,
    ],
  ]);
});
