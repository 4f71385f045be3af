import { mayTrigger, NOTIFIED_TYPES, triggerOf } from './notice.js';
import { runTriggersOf } from './run-notices.js';

it.each([
  ['executor.halted', { message: 'It is lost.', references: ['pay-1'] }, 'finding', /spending is frozen/],
  [
    'rail.paused',
    { rail: 'payout', currency: 'EUR', code: 'INSUFFICIENT_FUNDS', message: 'Too low.' },
    'budget',
    /payouts in EUR/,
  ],
])('tells people of %s', (type, data, kind, title) => {
  expect(NOTIFIED_TYPES).toContain(type);
  expect(triggerOf({ id: '1', type, data })).toMatchObject({
    kind,
    notice: { type, title: expect.stringMatching(title), message: data.message },
  });
});

it.each([
  ['payment.held', { run: { id: 'run-1' } }, false],
  ['payment.scheduled', { run: { id: 'run-1' } }, false],
  ['payment.approved', { review: {}, run: { id: 'run-1' } }, false],
  ['payment.rejected', { runId: 'run-1' }, false],
  ['payment.hold-expired', { runId: 'run-1' }, false],
  ['payment.approved', { payAt: 'then' }, true],
  ['payment.held', { metadata: { run: '{', runId: '"run":{' } }, true],
  ['payment.rejected', { note: '"runId":' }, true],
])('reads %s with %j: %s', (type, data, isRead) => {
  expect(mayTrigger(type, Buffer.from(JSON.stringify(data)))).toBe(isRead);
});

it("tells once for each run and type of what befalls a run's items", () => {
  const money = { amount: '1.00', currency: 'EUR' };
  const data = {
    outcome: { status: 'unknown' },
    transfer: money,
    allowance: money,
    fee: money,
    reason: 'Why.',
  };
  const subjectsIn = (runId) =>
    ['payment.outcome-recorded', 'payment.escalated', 'payment.fee-exceeded'].flatMap((type) =>
      ['a', 'b'].map(
        (paymentId) => triggerOf({ id: type + paymentId, type, data: { ...data, paymentId, runId } }).subject,
      ),
    );
  expect([
    new Set([...subjectsIn('run-1'), ...subjectsIn('run-2')]).size,
    new Set(subjectsIn(undefined)).size,
  ]).toEqual([6, 6]);
});

const DENIAL = { verdict: 'DENY', breaches: [], shortfalls: [] };
it.each([
  ['run.checked', DENIAL, []],
  ['run.checked', { ...DENIAL, idempotency: {} }, ['payment run.denied']],
  ['run.decided', DENIAL, ['payment run.denied']],
  ['run.decided', { verdict: 'ALLOW' }, []],
  ['run.ended', { status: 'stopped', review: { by: { role: 'admin' } } }, ['payment run.stopped']],
  [
    'run.ended',
    { status: 'stopped', review: { by: { role: 'system' } } },
    ['hold run.stopped', 'payment run.stopped'],
  ],
])('tells of %s with %j as %j', (type, data, told) => {
  expect(runTriggersOf({ id: '1', type, data }).map(({ kind, notice }) => `${kind} ${notice.type}`)).toEqual(
    told,
  );
});
