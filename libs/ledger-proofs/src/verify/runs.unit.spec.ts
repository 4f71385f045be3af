import { hash } from 'node:crypto';
import { AGENT, ANN, audits, DAY_MS, SILENT, type PaymentHistory } from './payment-history.fixture.js';

const BOB = { id: 'key-4', name: 'bob', role: 'approver' };
const LINES = {
  A: 'A 1000 EUR account shop@example.com\n',
  B: 'B 2000 EUR account cafe@example.com\n',
  C: 'C 1000 EUR account shop@example.com\n',
};
const run = { runId: 'run-1', name: 'March', agent: 'buyer', currency: 'EUR' };
const expiresAt = '2030-01-01T00:00:00Z';
const item = (line: number, more = {}) => ({ run: { id: 'run-1', line }, ...more });
const stating = (total: string, ...ids: string[]) => ({
  count: ids.length,
  total,
  itemsHash: hash('sha256', ids.map((id) => LINES[id]).join('')),
});
const BOTH = stating('30.00', 'A', 'B');

function open(
  books: PaymentHistory,
  { payAt = undefined, ...more }: Record<string, unknown> = {},
): PaymentHistory {
  const request = {
    mandateId: 'root',
    by: AGENT,
    itemCount: 2,
    mustHold: false,
    concerns: [],
    expiresAt,
    payAt,
  };
  books.write('root', 'run.opened', { ...run, ...request });
  return books
    .propose('A', '10.00', item(1, more))
    .propose('B', '20.00', item(2, { payee: 'cafe', ...more }));
}
function decide(books: PaymentHistory, verdict: string, more = {}): PaymentHistory {
  const judgement = { fees: '0.50', refusedCount: 0, breaches: [], shortfalls: [], tiers: [], concerns: [] };
  return books.write('root', 'run.decided', { ...run, ...BOTH, ...judgement, verdict, expiresAt, ...more });
}
const approve = (books: PaymentHistory, by: object, more = {}) =>
  books.write('root', 'run.approved', { ...run, ...BOTH, review: { by }, tiers: [], isLast: true, ...more });
const stop = (books: PaymentHistory) =>
  books.write('root', 'run.ended', {
    ...run,
    count: 2,
    total: '30.00',
    status: 'stopped',
    review: { by: ANN },
  });
const complete = (books: PaymentHistory) =>
  books.write('root', 'run.completed', { ...run, ...BOTH, statuses: { paid: 2 } });
const allowed = (books: PaymentHistory, more = {}) => decide(open(books, more), 'ALLOW');
const held = (books: PaymentHistory, more = {}) => decide(open(books, { held: true, ...more }), 'HOLD');
const strike = (books: PaymentHistory) => books.reject('B', { runId: 'run-1' });
const NOT_LAST = { isLast: false };
const TWO = { approvals: [{ above: '25.00', count: 2 }] };

describe('a run that no person approves', () =>
  audits({}, [
    ['is paid', (b) => complete(allowed(b).release('A').release('B').settle('A').settle('B')), SILENT],
    ['has another hash', (b) => decide(open(b), 'ALLOW', stating('30.00', 'B', 'A')), /bound to other items/],
    ['has another total', (b) => decide(open(b), 'ALLOW', { total: '29.00' }), /another count or total/],
    ['has another count', (b) => decide(open(b), 'ALLOW', { count: 1 }), /another count or total/],
    ['passes a tier', allowed, /its total passes 25.00/, TWO],
    [
      'passes a tier that came later',
      (b) => allowed(b).register(TWO, 'next').release('A'),
      /its run passes 25.00 by now/,
    ],
    [
      'is stopped for a tier that came while it was decided',
      (b) => stop(decide(open(b).register(TWO, 'next'), 'ALLOW')),
      SILENT,
    ],
    ['has a held item', (b) => allowed(b, { held: true }), /an item that is held/],
    ['gains an item', (b) => allowed(b).propose('C', '5.00', item(3)), /not being decided/],
    ['is released undecided', (b) => open(b).release('A'), /before its run is allowed/],
    [
      'is released early',
      (b) => allowed(b, { payAt: '2027-01-03T00:00:00Z' }).wait(DAY_MS).release('A'),
      /before its run's date/,
    ],
    ['is released after a stop', (b) => stop(allowed(b)).release('A'), /has ended/],
    ['is released after a denial', (b) => decide(open(b), 'DENY').release('A'), /has ended/],
    ['is released as a single payment', (b) => held(b).approve('A', { run: undefined }), /not in/],
    ['is completed unreleased', (b) => complete(allowed(b).release('A')), /more paid than was released/],
  ]));

describe('a held run', () =>
  audits(TWO, [
    [
      'is approved by two',
      (b) =>
        approve(approve(held(b), ANN, NOT_LAST), BOB)
          .approve('A')
          .settle('A'),
      SILENT,
    ],
    ['is approved by one', (b) => approve(held(b), ANN), /lacks the approval of 2 people/],
    [
      'is approved twice by one',
      (b) => approve(approve(held(b), ANN, NOT_LAST), { ...ANN, id: 'key-9' }),
      /2 people/,
    ],
    ['is approved by its agent', (b) => approve(held(b), AGENT), /no person gave/, { approvals: undefined }],
    [
      'is released after the first approval',
      (b) => approve(held(b), ANN, NOT_LAST).approve('A'),
      /fully approved/,
    ],
    [
      'is approved without a struck item',
      (b) => approve(strike(held(b)), ANN, stating('10.00', 'A')).approve('A'),
      SILENT,
      { approvals: undefined },
    ],
    [
      'is approved as it was before a strike',
      (b) => approve(strike(held(b)), ANN, NOT_LAST),
      /an approval that states another/,
    ],
    [
      'has a struck item released',
      (b) => approve(strike(held(b)), ANN, stating('10.00', 'A')).approve('B'),
      /decided otherwise/,
      { approvals: undefined },
    ],
    [
      'meets a tier that came meanwhile',
      (b) => approve(held(b).register(TWO, 'next'), ANN),
      /2 people/,
      { approvals: undefined },
    ],
    [
      "meets its items' tiers",
      (b) => approve(held(b, { tiers: [{ above: '1.00', count: 1, groups: ['cfo'] }] }), ANN),
      /from cfo/,
      { approvals: undefined },
    ],
    ['is approved after it ended', (b) => approve(stop(held(b)), ANN), /after it ended/],
  ]));

describe('one amount twice to one account', () => {
  const three = stating('40.00', 'A', 'B', 'C');
  const twice = (books: PaymentHistory, more = {}) => open(books).propose('C', '10.00', item(3, more));
  const pay = (books: PaymentHistory) => books.release('A').release('C').settle('A').settle('C');
  audits({}, [
    ['needs a person', (b) => pay(decide(twice(b), 'ALLOW', three)), /repeat window/],
    [
      'may be approved',
      (b) => pay(approve(decide(twice(b, { held: true }), 'HOLD', three), ANN, three)),
      SILENT,
    ],
  ]);
});
