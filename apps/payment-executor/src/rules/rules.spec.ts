import fc from 'fast-check';
import {
  ADMIN,
  DAY,
  HOUR,
  Life,
  MINUTE,
  movement,
  order,
  refused,
  THROTTLED,
  UNKNOWN,
} from './life.fixture.js';
import { evolve, isFreed, NO_PROGRESS } from './progress.js';
import { resolve } from './resolve.js';

const sent = (): Life => new Life().due();
const awaiting = (): Life => new Life({ rail: 'order' }).due().answer(order('PAYER_ACTION_REQUIRED'));
const capturing = (): Life => awaiting().due(MINUTE).answer(order('APPROVED'));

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
    expect(life.play((turn) => resolve(turn, { outcome: 'failed', reason: 'Oops' }, ADMIN))).toContain(
      'is paid',
    );
  });
});

describe('an order', () => {
  it.each<[string, () => Life, string]>([
    [
      'approved after the approval deadline but within its own',
      () => awaiting().due(HOUR).answer(order('APPROVED')),
      'awaiting_payer, then send',
    ],
    [
      'approved too late',
      () =>
        awaiting()
          .due(4 * HOUR)
          .answer(order('APPROVED')),
      'expired, then stop',
    ],
    [
      'never approved, while PayPal is down',
      () =>
        awaiting()
          .due(4 * HOUR)
          .answer(UNKNOWN),
      'expired, then stop',
    ],
    ['that PayPal has forgotten', () => awaiting().due().answer(refused('X', 404)), 'expired, then stop'],
    [
      'whose amount has changed',
      () =>
        awaiting()
          .due()
          .answer(order('APPROVED', { money: { amount: '300', currency: 'EUR' } })),
      'failed, then stop',
    ],
    [
      'completed with no capture',
      () => awaiting().due().answer(order('COMPLETED')),
      'unknown escalated, then stop',
    ],
    [
      "whose payer's card is declined",
      () => capturing().answer(refused('INSTRUMENT_DECLINED')),
      'failed, then stop',
    ],
    [
      'with an unanswered capture, past its deadline',
      () =>
        capturing()
          .answer(UNKNOWN)
          .due(4 * HOUR)
          .answer(order('APPROVED')),
      'unknown escalated, then send',
    ],
    [
      'with an unanswered capture, past retention',
      () =>
        capturing()
          .answer(UNKNOWN)
          .due(6 * HOUR)
          .answer(order('APPROVED')),
      'unknown escalated, then stop',
    ],
    [
      'with an unanswered capture, then forgotten',
      () => capturing().answer(UNKNOWN).due().answer(refused('X', 404)),
      'unknown escalated, then stop',
    ],
    [
      'forgotten after a restore',
      () => awaiting().restored().due(DAY).answer(refused('X', 404)),
      'unknown escalated, then stop',
    ],
    [
      'shown uncaptured after a restore',
      () => awaiting().restored().due().answer(order('CREATED')),
      'awaiting_payer, then wait',
    ],
  ])('%s', (_title, life, state) => {
    expect(life().state).toBe(state);
  });
});

describe('under any run of faults, crashes and delays', () => {
  const mishap = fc.record({
    fate: fc.constantFrom(
      'answered',
      'lost_after',
      'lost_before',
      'throttled',
      'declined',
      'crash_after',
      'crash_before',
    ),
    afterMs: fc.constantFrom(1_000, 1_000, 10 * MINUTE, 5 * HOUR, 20 * DAY),
  });

  /** Plays against a PayPal that forgets a batch id after 30 days, and answers how often it paid. */
  function timesPaid(life: Life, mishaps: readonly { fate: string; afterMs: number }[]): number {
    const paidAt: number[] = [];
    for (const { fate, afterMs } of mishaps) {
      if (life.due(afterMs).next.kind !== 'send') break;
      const isRemembered = paidAt.some((at) => life.now - at <= 30 * DAY);
      if (['answered', 'lost_after', 'crash_after'].includes(fate) && !isRemembered) paidAt.push(life.now);
      const report = {
        answered: movement('paid', {}, isRemembered),
        lost_after: UNKNOWN,
        lost_before: UNKNOWN,
        throttled: THROTTLED,
        declined: refused(),
      }[fate];
      if (report) life.answer(report);
    }
    return paidAt.length;
  }

  it('a payout is paid at most once, is never freed once paid, ends settled or escalated, and replays', () => {
    const property = fc.property(fc.array(mishap, { maxLength: 12 }), (mishaps) => {
      const life = new Life();
      const paid = timesPaid(life, mishaps);
      const { outcome, escalation } = life.due(40 * DAY).progress;
      expect(paid).toBeLessThanOrEqual(1);
      expect(life.next.kind).toBe('stop');
      if (outcome?.status === 'unknown') expect(escalation?.isHalted).toBe(true);
      else expect(isFreed(outcome?.status ?? 'approved')).toBe(paid === 0);
      expect(
        life.history.reduce((progress, { fact, at }) => evolve(progress, fact, at), NO_PROGRESS),
      ).toEqual(life.progress);
    });
    fc.assert(property, { seed: 20_270_101, numRuns: 1_000 });
  });
});
