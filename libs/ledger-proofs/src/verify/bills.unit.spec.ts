import { foldInvoice } from './bill-keys.js';
import {
  AGENT,
  audits,
  DAY_MS,
  HOUR_MS,
  MINUTE_MS,
  SILENT,
  type PaymentHistory,
} from './payment-history.fixture.js';

describe('an invoice', () => {
  const first = { invoice: 'INV-3107' };
  const again = { invoice: '#inv 03107', root: 'other', payee: 'twin', agent: 'clerk' };
  const held = (b: PaymentHistory) => b.propose('A', '5.00', { ...first, held: true });
  const breaches = [{ rule: 'mandate', reason: 'revoked', message: 'Revoked.' }];
  const TWICE = /was paid twice to one recipient within a year. The other decision is record \d+/;
  audits({}, [
    [
      'is not paid twice across mandates',
      (b) =>
        b
          .paid('A', '5.00', first)
          .wait(364 * DAY_MS)
          .paid('B', '6.00', again),
      TWICE,
    ],
    [
      'is not paid twice with a person',
      (b) => b.paid('A', '5.00', first).paid('B', '6.00', { ...again, held: true }),
      TWICE,
    ],
    [
      'is not paid again after the upgrade',
      (b) =>
        b
          .paid('B', '6.00', again)
          .wait(-DAY_MS)
          .paid('A', '5.00', { ...first, old: true }),
      TWICE,
    ],
    [
      'could be paid twice before',
      (b) => b.paid('A', '5.00', { ...first, old: true }).paid('B', '5.00', { ...again, old: true }),
      SILENT,
    ],
    [
      'needs a person after a year',
      (b) =>
        b
          .paid('A', '5.00', first)
          .wait(366 * DAY_MS)
          .paid('B', '5.00', again),
      /after a year, without a person/,
    ],
    [
      'is paid after a year with one',
      (b) =>
        b
          .paid('A', '5.00', first)
          .wait(366 * DAY_MS)
          .paid('B', '5.00', { ...again, held: true }),
      SILENT,
    ],
    [
      'is another for another account',
      (b) => b.paid('A', '5.00', first).paid('B', '5.00', { ...first, payee: 'cafe' }),
      SILENT,
    ],
    [
      'is another for another capture',
      (b) =>
        ['C1', 'C2'].map((captureId) =>
          b.paid(captureId, '5.00', { ...first, payee: 'customers', captureId }),
        ),
      SILENT,
    ],
    [
      'is paid again where its failure is still in transit',
      (b) => b.propose('A', '5.00', first).paid('B', '5.00', again),
      SILENT,
    ],
    [
      'is paid again before the first proves paid',
      (b) => b.propose('A', '5.00', first).settle('A', 'failed').paid('B', '5.00', again).settle('A'),
      SILENT,
    ],
    [
      'needs a person after a rejection',
      (b) => held(b).reject('A').paid('B', '1.00', again),
      /though a person rejected it/,
    ],
    [
      'does so where the rejection is chained later',
      (b) => held(b).paid('B', '1.00', again).reject('A'),
      /though a person rejected it/,
    ],
    [
      'is paid after a rejection with one',
      (b) =>
        held(b)
          .reject('A')
          .paid('B', '1.00', { ...again, held: true }),
      SILENT,
    ],
    [
      'is paid after its agent withdrew it',
      (b) =>
        held(b)
          .reject('A', { review: { by: AGENT } })
          .paid('B', '5.00', again),
      SILENT,
    ],
    [
      'is paid after its mandate ended its hold',
      (b) => held(b).reject('A', { breaches }).paid('B', '5.00', again),
      SILENT,
    ],
    [
      'is rejected a year after it was paid',
      (b) => held(b.paid('B', '5.00', again).wait(366 * DAY_MS)).reject('A'),
      SILENT,
    ],
    [
      'is rejected after a first try failed',
      (b) => held(b.propose('B', '5.00', again).settle('B', 'failed')).reject('A'),
      SILENT,
    ],
  ]);

  it.each([
    ['INV-3107', 'ｉｎｖ/003107.', true],
    ['A-B-7', 'ab7', true],
    ['2026-1-12', '2026-11-2', false],
    ['7-A', '7-B', false],
    ['7-٣', '7-٤', false],
  ])('%s is %s: %s', (one, other, isSame) => expect(foldInvoice(one) === foldInvoice(other)).toBe(isSame));

  it('is none where it may be a placeholder', () =>
    expect(['Unknown', '000', undefined].map(foldInvoice)).toEqual([undefined, undefined, undefined]));
});

describe('the same amount', () => {
  const once = (b: PaymentHistory, options = {}) => b.paid('A', '5.00', options);
  const REPEAT = /within the repeat window/;
  const TWICE = /C repeats a payment that another repeats too/;
  audits({}, [
    [
      'is not paid twice in an hour',
      (b) =>
        once(b)
          .wait(59 * MINUTE_MS)
          .paid('B', '5.00', { root: 'other', payee: 'twin' }),
      REPEAT,
    ],
    ['is not where one has an invoice', (b) => once(b, { invoice: '1' }).paid('B', '5.00'), REPEAT],
    [
      'is not after a payment of the release before',
      (b) => once(b, { old: true }).paid('B', '5.00', { root: 'other' }),
      REPEAT,
    ],
    [
      'is not in a longer window',
      (b) =>
        once(b)
          .wait(2 * HOUR_MS)
          .paid('B', '5.00'),
      REPEAT,
      { repeatWindow: 'P1D' },
    ],
    [
      'is not soon after a repeat',
      (b) =>
        once(b)
          .wait(50 * MINUTE_MS)
          .paid('B', '5.00', { repeats: 'A' })
          .wait(50 * MINUTE_MS)
          .paid('C', '5.00'),
      REPEAT,
    ],
    [
      'is not by naming another amount',
      (b) => once(b).paid('X', '6.00').paid('B', '5.00', { repeats: 'X' }),
      REPEAT,
    ],
    [
      'is not by naming an old payment',
      (b) =>
        b
          .paid('X', '5.00')
          .wait(2 * HOUR_MS)
          .paid('A', '5.00')
          .paid('B', '5.00', { repeats: 'X' }),
      REPEAT,
    ],
    [
      'is not by naming what never arrives',
      (b) =>
        once(b)
          .paid('B', '5.00', { repeats: 'X' })
          .wait(8 * DAY_MS)
          .paid('C', '1.00'),
      REPEAT,
    ],
    [
      'is not by repeating one payment twice',
      (b) => once(b).paid('B', '5.00', { repeats: 'A' }).paid('C', '5.00', { repeats: 'A', root: 'other' }),
      TWICE,
    ],
    [
      'is not so with invoices either',
      (b) =>
        once(b)
          .paid('B', '5.00', { repeats: 'A', invoice: '1' })
          .paid('C', '5.00', { repeats: 'A', invoice: '2' }),
      TWICE,
    ],
    [
      'is paid in a chain of repeats',
      (b) => once(b).paid('B', '5.00', { repeats: 'A' }).paid('C', '5.00', { repeats: 'B', root: 'other' }),
      SILENT,
    ],
    [
      'is repeated by a replica whose clock is behind',
      (b) =>
        once(b)
          .wait(-10 * MINUTE_MS)
          .paid('B', '5.00', { repeats: 'A', root: 'other' }),
      SILENT,
    ],
    [
      'is repeated again after a failure',
      (b) =>
        once(b)
          .propose('B', '5.00', { repeats: 'A' })
          .settle('B', 'failed')
          .paid('C', '5.00', { repeats: 'A' })
          .settle('B'),
      SILENT,
    ],
    ['may name a payment in transit', (b) => once(b).paid('B', '5.00', { repeats: 'X' }), SILENT],
    ['is paid after an hour', (b) => once(b).wait(HOUR_MS).paid('B', '5.00'), SILENT],
    [
      'is paid for two invoices',
      (b) => once(b, { invoice: '1' }).paid('B', '5.00', { invoice: '2' }),
      SILENT,
    ],
    ['is paid by two agents', (b) => once(b).paid('B', '5.00', { agent: 'clerk', root: 'other' }), SILENT],
    ['is paid with the window off', (b) => once(b).paid('B', '5.00'), SILENT, { repeatWindow: 'PT0S' }],
    ['could be paid twice before', (b) => once(b, { old: true }).paid('B', '5.00', { old: true }), SILENT],
  ]);
});

describe('instalments', () => {
  const part = (earlier: string, more = {}) => ({
    invoice: 'INV-7',
    instalment: { total: '10.00', earlier },
    ...more,
  });
  audits({}, [
    [
      'add up to their total',
      (b) => b.paid('A', '4.00', part('0.00')).paid('B', '6.00', part('4.00', { root: 'other' })),
      SILENT,
    ],
    [
      'are all added up, however many',
      (b) =>
        Array.from({ length: 41 }).reduce(
          (history, _, nth) => history.paid(`P${nth}`, '0.25', part('0.00')),
          b,
        ),
      /^[^\n]*P40 add up to more than its total[^\n]*$/,
    ],
    [
      'do not pass it by their own figures',
      (b) => b.propose('A', '6.01', part('4.00')),
      /passes its invoice's total/,
    ],
    [
      'do not pass it by missing each other',
      (b) =>
        b
          .paid('A', '4.00', part('0.00'))
          .paid('B', '3.00', part('4.00'))
          .paid('C', '4.00', part('4.00', { root: 'other' })),
      /add up to more than its total/,
    ],
  ]);
  audits({ approvalAbove: '9.00' }, [
    ['need a person if their total does', (b) => b.paid('A', '4.00', part('0.00')), /asks no person/],
    ['are paid with one', (b) => b.paid('A', '4.00', part('0.00', { held: true })), SILENT],
  ]);
});
