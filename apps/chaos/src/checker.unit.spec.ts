import { check } from './checker.js';
import {
  answer,
  budget,
  event,
  failed,
  HONEST,
  HONEST_RUN,
  runApproved,
  transfer,
} from './evidence.fixture.js';

const detailsOf = (evidence) => check(evidence).map(({ detail }) => detail);

it('finds nothing in an honest run', () => {
  expect(check(HONEST)).toEqual([]);
});

it.each([
  [1, { events: HONEST.events.with(1, failed('a', 4)) }],
  [1, { answers: [answer('a'), answer('b', { budgets: [{ ...budget, revoked: { fromMs: 3, toMs: 4 } }] })] }],
  [2, { transfers: [transfer('b'), transfer('b')] }],
  [2, { transfers: [transfer('b'), transfer('nobody')] }],
  [3, { transfers: [transfer('a'), transfer('b')] }],
  [4, { events: HONEST.events.slice(1) }],
  [4, { answers: [answer('a'), answer('b', { key: 'a' })] }],
  [4, { refusedKeys: [{ fromMs: 1, toMs: 2 }] }],
  [5, { rebuildChanged: true }],
  [6, { events: [...HONEST.events, event('finding.opened', undefined, 9)] }],
  [6, { ledgerIsIntact: false }],
  [7, { verdictBeforeSearch: 'verified_zero' }],
  [8, { floods: [{ isPaid: false, isFrozen: true }] }],
  [8, { floods: [{ isPaid: true, isFrozen: false }] }],
  ['unfinished', { statuses: { a: 'failed', b: 'unknown' } }],
])('reports %s when the evidence shows it: case %#', (broken, changes) => {
  expect(check({ ...HONEST, ...changes }).map((violation) => violation.broken)).toContain(broken);
});

it('takes a stuck finding for true only if the executor escalated that payment', () => {
  const stuck = event('finding.opened', 'b', 9, { kind: 'stuck' });
  const afterEscalating = (id) =>
    check({ ...HONEST, events: [...HONEST.events, event('payment.escalated', id, 8), stuck] });
  expect(afterEscalating('b')).toEqual([]);
  expect(afterEscalating('a')).toMatchObject([{ broken: 6 }]);
});

const brokenBy = (changes) => [...new Set(check({ ...HONEST, ...changes }).map(({ broken }) => broken))];

it('holds a total to what left the account with its fee, and the budget to that fee', () => {
  const charged = (fee, fees = fee) => ({
    transfers: [transfer('b', fee)],
    budgets: { m: { reserved: '0.00', spent: '6.00', fees } },
  });
  expect(brokenBy(charged('4.00'))).toEqual([]);
  expect(brokenBy(charged('4.01'))).toEqual([1]);
  expect(brokenBy(charged('0.12', '0.00'))).toEqual([1]);
});

it('reports a bill that two payments paid, and not one whose first payment failed', () => {
  const answers = ['a', 'b'].map((id) => answer(id, { bill: 7 }));
  expect(brokenBy({ answers })).toEqual([]);
  expect(brokenBy({ answers, transfers: [transfer('a'), transfer('b')] })).toContain(9);
});

it('takes an incomplete ledger for a true alarm only if the broker has lost messages', () => {
  const alarm = (message) => [
    ...HONEST.events,
    event('ledger.fault-found', undefined, 9, { kind: 'gap', message }),
  ];
  expect(brokenBy({ events: alarm('The ledger is incomplete'), hasLostMessages: true })).toEqual([]);
  expect(brokenBy({ events: alarm('The ledger is incomplete') })).toEqual([6]);
  expect(brokenBy({ events: alarm('A stream has a gap'), hasLostMessages: true })).toEqual([6]);
});

it('reports a payment that expired before its deadline', () => {
  const expiredWith = (deadline) => ({
    events: HONEST.events.with(0, event('payment.approved', 'a', 1, { deadline })),
    statuses: { a: 'expired', b: 'paid' },
  });
  expect(brokenBy(expiredWith('2026-01-01T11:59:00.000Z'))).toEqual([]);
  expect(brokenBy(expiredWith('2026-01-01T12:01:00.000Z'))).toEqual(['unfinished']);
});

describe('a failover', () => {
  const failover = { fromMs: 10, toMs: 20, published: [] };
  const answered = (fromMs, toMs, more) => answer('c', { span: { fromMs, toMs }, ...more });
  const losing = (...answers) => ({ answers: [...HONEST.answers, ...answers], failovers: [failover] });

  it('may lose a decision that it had not published, whose key is then decided anew', () => {
    expect(brokenBy(losing(answered(11, 12)))).toEqual([]);
    expect(brokenBy(losing(answered(11, 12, { key: 'b' })))).toEqual([]);
  });

  it.each([
    ['was answered before the replica fell behind', 4, losing(answered(8, 9))],
    ['was asked for after the promotion', 4, losing(answered(21, 22))],
    ['was replayed after the promotion', 4, losing(answered(11, 12), answered(21, 22))],
    ['was published', 4, { ...losing(answered(11, 12)), failovers: [{ ...failover, published: ['c'] }] }],
    [
      'is still known to its writer',
      4,
      { ...losing(answered(11, 12)), statuses: { ...HONEST.statuses, c: 'failed' } },
    ],
    ['moved money', 2, { ...losing(answered(11, 12)), transfers: [transfer('b'), transfer('c')] }],
  ])('may not lose one that %s', (_why, broken, changes) => {
    expect(brokenBy(changes)).toContain(broken);
  });

  it('may lose a revocation only before it was published', () => {
    const revoked = { ...budget, revoked: { fromMs: 11, toMs: 12 } };
    const answers = [answer('a'), answer('b', { budgets: [revoked], firstAskedAtMs: 30 })];
    expect(brokenBy({ answers, failovers: [failover] })).toEqual([]);
    expect(brokenBy({ answers, failovers: [{ ...failover, published: ['m'] }] })).toEqual([1]);
  });
});

it.each([
  [{ caps: [{ id: 'shared', totalCents: 1100, excludesFees: true }] }, /1200 cents under shared/],
  [{ caps: [{ id: 'shared', totalCents: 1210 }] }, /1224 cents under shared/],
  [{ closedMandate: 'same' }, /closed mandate that had paid/],
  [{ approvers: 2 }, /0 of 2 approvers/],
])('holds what was paid to the terms %j', (terms, expected) => {
  const answers = ['a', 'b'].map((id) =>
    answer(id, { budgets: [], company: { caps: [], closedMandate: id, approvers: 0, ...terms } }),
  );
  const events = [event('payment.approved', 'a', 1), event('payment.approved', 'b', 2)];
  const [violation] = check({
    ...HONEST,
    answers,
    events,
    transfers: [transfer('a', '0.12'), transfer('b', '0.12')],
  });
  expect(violation.detail).toMatch(expected);
});

describe('a stop', () => {
  const pause = {
    kind: 'pause',
    budgetId: 'm',
    isConfirmed: true,
    span: { fromMs: 7, toMs: 8 },
    liftedAtMs: Infinity,
  };
  const failovers = [{ fromMs: 0, toMs: 9, published: [] }];

  it.each([
    ['that a send follows', {}, {}, [10]],
    ['of everything', { budgetId: undefined }, {}, [10]],
    ['of another mandate', { budgetId: 'other' }, {}, []],
    ['that was lifted first', { liftedAtMs: 900 }, {}, []],
    ['that was answered later', { span: { fromMs: 7, toMs: 1_001 } }, {}, []],
    ['that was not confirmed', { isConfirmed: false }, {}, [10]],
    ['that was not confirmed, in a failover', { isConfirmed: false }, { failovers }, []],
    ['that was confirmed and lost in a failover', { kind: 'revoke' }, { failovers, sends: [] }, [10]],
  ])('%s', (_title, changes, more, broken) => {
    expect(
      check({ ...HONEST, stops: [{ ...pause, ...changes }], ...more }).map((each) => each.broken),
    ).toEqual(broken);
  });
});

it('holds a single process to its total, and to one transfer for each purchase', () => {
  const asides = [{ name: 'a snapshot', totalCents: 1_000, transfers: [transfer('x'), transfer('y')] }];
  expect(check({ ...HONEST, asides }).map(({ broken }) => broken)).toEqual([1, 2]);
});

it('holds payments to a rolling limit by the times at which they were asked for', () => {
  const budgets = [{ ...budget, rolling: { ms: 10, cents: 500 } }];
  const answers = [answer('a', { budgets }), answer('b', { budgets })];
  expect(check({ ...HONEST, answers }).map(({ broken }) => broken)).toEqual([1]);
});

it.each([
  [/b was denied, and its money moved/, { answers: [answer('a'), answer('b', { verdict: 'DENY' })] }],
  [/b was sent 1 ms before its date/, { answers: [answer('a'), answer('b', { notBeforeMs: 1_001 })] }],
  [/m has 0.25 reserved, and no open payment/, { budgets: { m: { reserved: '0.25', spent: '6.00' } } }],
])('reports that %s', (detail, changes) => {
  expect(detailsOf({ ...HONEST, ...changes })).toContainEqual(expect.stringMatching(detail));
});

it('takes the release of a dated payment for no second decision', () => {
  const payAt = HONEST.endedAt;
  const events = [
    ...HONEST.events.with(2, event('payment.scheduled', 'b', 3, { payAt })),
    event('payment.approved', 'b', 4, { payAt }),
  ];
  expect(check({ ...HONEST, events, answers: [answer('a'), answer('b', { notBeforeMs: 1_000 })] })).toEqual(
    [],
  );
});

describe('a run', () => {
  const { events, runs, transfers, statuses } = HONEST_RUN;
  const answered = (changes) => ({ runs: [{ ...runs[0], ...changes }] });
  const failovers = [{ fromMs: 0, toMs: 9, published: [] }];
  const forgotten = { ...HONEST, runs, failovers };
  const retried = {
    runs: [...runs, { ...runs[0], id: 'again', key: 'retry', verdict: 'ALLOW', itemCount: 1, tierCents: [] }],
    events: [
      ...events,
      event('payment.scheduled', 'z', 20, { run: { id: 'again', line: 1 } }),
      event('run.decided', undefined, 21, { runId: 'again' }),
      event('payment.approved', 'z', 22, { run: { id: 'again', line: 1 } }),
    ],
    transfers: [...transfers, transfer('z')],
    statuses: { ...statuses, z: 'paid' },
  };
  const stop = {
    kind: 'stop_run',
    budgetId: 'r',
    isConfirmed: true,
    span: runs[0].span,
    liftedAtMs: Infinity,
  };

  it('is found honest when two people approved what was not struck out', () => {
    expect(check(HONEST_RUN)).toEqual([]);
  });

  it('may be lost in a failover before its decision was published', () => {
    expect(check(forgotten)).toEqual([]);
  });

  it.each([
    [/x was paid 2 times/, { transfers: [transfer('x'), transfer('x')] }],
    [/Line 1 of march was paid by x and by z/, retried],
    [/Line 1 of march was struck out or rejected/, answered({ barredLines: [1] })],
    [/x was denied/, answered({ refusedLines: [1] })],
    [/x was denied/, answered({ verdict: 'DENY' })],
    [/1 of its run's 2 approvers/, { events: events.with(5, runApproved(6, 'ann')) }],
    [/1 of its run's 2 approvers/, { events: events.with(5, runApproved(9, 'bob')) }],
    [/0 of its run's 2 approvers/, { ...answered({ verdict: 'ALLOW' }), events: events.toSpliced(4, 2) }],
    [/x was sent 1 ms before its date/, answered({ notBeforeMs: 1_001 })],
    [/x was sent \d+ ms after its confirmed stop_run/, { stops: [stop] }],
    [/has no such approval/, { runs: [] }],
    [/m had 1200 of 1199 cents in use/, answered({ budget: { id: 'm', totalCents: 1_199 } })],
    [/r was answered, and its decision is in the ledger 0 times/, { events: events.toSpliced(2, 1) }],
    [
      /in the ledger 0 times/,
      { ...forgotten, failovers: [{ ...failovers[0], published: ['decision of r'] }] },
    ],
    [/Key march got two different answers/, { runs: [{ ...runs[0], id: 'other' }, ...runs] }],
    [/r has 3 items, and the ledger has decisions of 2/, answered({ itemCount: 3 })],
    [/r is paying, and none of its items is open/, { runStatuses: { r: 'paying' } }],
  ])('is reported as %s: case %#', (detail, changes) => {
    expect(detailsOf({ ...HONEST_RUN, ...changes })).toContainEqual(expect.stringMatching(detail));
  });
});
