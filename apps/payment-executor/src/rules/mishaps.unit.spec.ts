import fc from 'fast-check';
import { isFreed } from '#contracts';
import { DAY, HOUR, Life, MINUTE, movement, refused, THROTTLED, UNKNOWN } from './life.fixture.js';
import { evolve, INITIAL_STATE } from './execution-state.js';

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
        life.history.reduce((progress, { fact, at }) => evolve(progress, fact, at), INITIAL_STATE),
      ).toEqual(life.progress);
    });
    fc.assert(property, { seed: 20_270_101, numRuns: 1_000 });
  });
});
