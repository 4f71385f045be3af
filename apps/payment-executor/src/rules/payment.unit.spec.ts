import { ADMIN, DAY, HOUR, Life, MINUTE, movement, refused, THROTTLED, UNKNOWN } from './life.fixture.js';
import { resolve } from './resolve.js';

const sent = (): Life => new Life().due();

describe('a payment', () => {
  it.each<[string, () => Life, string]>([
    ['that PayPal declines', () => sent().answer(refused()), 'failed, then stop'],
    ['first seen past its deadline', () => new Life().due(16 * MINUTE), 'expired, then stop'],
    [
      'throttled until its deadline',
      () =>
        sent()
          .answer(THROTTLED)
          .due(16 * MINUTE),
      'expired, then stop',
    ],
    ['whose answer was never recorded', () => sent().due(MINUTE), 'unknown, then send'],
    ['unknown past its deadline', () => sent().answer(UNKNOWN).due(HOUR), 'unknown escalated, then send'],
    [
      'unknown, then declined',
      () => sent().answer(UNKNOWN).due().answer(refused()),
      'unknown escalated, then wait',
    ],
    [
      'unknown, declined and late',
      () => sent().answer(UNKNOWN).due().answer(refused()).due(HOUR),
      'unknown escalated, then stop',
    ],
    [
      'unknown, then throttled and late',
      () => sent().answer(UNKNOWN).due().answer(THROTTLED).due(HOUR),
      'unknown escalated, then send',
    ],
    [
      "unknown past PayPal's retention",
      () =>
        sent()
          .answer(UNKNOWN)
          .due(29 * DAY),
      'unknown escalated, then stop',
    ],
    [
      'pending for a week',
      () =>
        sent()
          .answer(movement('pending'))
          .due(8 * DAY),
      'pending escalated, then read',
    ],
    [
      'pending for weeks, then returned',
      () =>
        sent()
          .answer(movement('pending'))
          .due(30 * DAY)
          .answer(movement('returned')),
      'returned, then stop',
    ],
    [
      'pending, then unreadable',
      () => sent().answer(movement('pending')).due().answer(refused('X', 404)),
      'pending escalated, then wait',
    ],
    [
      'paid to someone else',
      () => sent().answer(movement('paid', { payee: ['x@example.com'] })),
      'unknown escalated, then stop',
    ],
    [
      'paid in another currency',
      () => sent().answer(movement('paid', { money: { amount: '30.00', currency: 'USD' } })),
      'unknown escalated, then stop',
    ],
    [
      'paid, by a reply without an amount',
      () => sent().answer(movement('paid', { money: undefined })),
      'pending, then wait',
    ],
    [
      '"already done" under our reference',
      () => sent().answer(movement('paid', {}, true)),
      'paid, then stop',
    ],
    [
      '"already done" under none',
      () => sent().answer(movement('paid', { references: [] }, true)),
      'unknown escalated, then stop',
    ],
    [
      'that would have to be rounded',
      () => new Life({ amount: '1000.50', currency: 'HUF' }).due(),
      'failed, then stop',
    ],
    [
      'to refund something that is not an id',
      () => new Life({ rail: 'refund', captureId: '../x' }).due(),
      'failed, then stop',
    ],
    [
      'refunded, by a reply that names a payee',
      () =>
        new Life({ rail: 'refund', captureId: 'C', account: undefined })
          .due()
          .answer(movement('paid', { payee: ['G83JXTJ5EHCQ2'] })),
      'paid, then stop',
    ],
    ['approved before a restore', () => new Life().restored().due(), 'unknown, then send'],
    [
      'approved before a restore, and late',
      () => new Life().restored().due(HOUR),
      'unknown escalated, then stop',
    ],
    [
      'throttled before a restore, and late',
      () => sent().answer(THROTTLED).restored().due(HOUR),
      'unknown escalated, then stop',
    ],
    [
      'approved before a restore, then declined',
      () => new Life().restored().due().answer(refused()),
      'unknown escalated, then wait',
    ],
    ['resolved before its approval came', () => new Life().resolved('failed').due(), 'failed, then stop'],
    [
      'resolved as failed, then found paid',
      () => sent().answer(movement('pending')).resolved('failed').due().answer(movement('paid')),
      'paid, then stop',
    ],
  ])('%s', (_title, life, state) => {
    expect(life().state).toBe(state);
  });

  it('takes two events when all goes well', () => {
    expect(sent().answer(movement('paid')).history).toHaveLength(2);
  });

  it('adds no event while it stays pending', () => {
    const life = sent().answer(movement('pending'));
    expect(life.due(HOUR).answer(movement('pending')).history).toHaveLength(2);
    expect(life.next).toEqual({ kind: 'wait', delayMs: 15 * MINUTE });
  });

  it('is resent as it was stored, whatever would be built today', () => {
    const life = sent();
    const first = life.next;
    Object.assign(life.approval.terms, { account: 'changed@example.com' });
    expect(life.answer(UNKNOWN).due().next).toMatchObject({
      attempt: 2,
      request: first.kind === 'send' && first.request,
    });
  });

  it('waits longer after each failure, and as long as PayPal asks', () => {
    const life = new Life();
    expect([1, 2, 3].map(() => life.due().answer(THROTTLED).next)).toMatchObject([
      { delayMs: 1_000 },
      { delayMs: 2_000 },
      { delayMs: 4_000 },
    ]);
    expect(life.due().answer({ ...THROTTLED, retryAfterMs: MINUTE }).next).toMatchObject({ delayMs: MINUTE });
  });

  it('cannot be resolved out of paid', () => {
    const life = sent().answer(movement('paid'));
    expect(
      life.play((execution) => resolve(execution, { outcome: 'failed', reason: 'Oops' }, ADMIN)),
    ).toContain('is paid');
  });
});
