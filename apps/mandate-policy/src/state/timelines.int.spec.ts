import fc from 'fast-check';
import { describeIn } from '#testing';
import { startPolicy } from '../policy.fixture.js';

const HOUR_MS = 3_600_000;
const DAY_MS = 24 * HOUR_MS;
const PAYEES = ['a', 'b'];
const monthOf = (ms: number) => new Date(ms).toISOString().slice(0, 7);

/** The most that any window which would hold a payment at `atMs` has already. It tries every window there is. */
function fullest(payments, { rolling, period }, atMs: number): number {
  const sum = (counts) => payments.filter(counts).reduce((total, { euros }) => total + euros, 0);
  if (period) return sum((each) => monthOf(each.atMs) === monthOf(atMs));
  const lengthMs = Number(rolling.slice(1, -1)) * DAY_MS;
  const ends = [atMs, ...payments.map((each) => each.atMs)].filter(
    (end) => end >= atMs && end < atMs + lengthMs,
  );
  return Math.max(...ends.map((end) => sum((each) => each.atMs > end - lengthMs && each.atMs <= end)));
}

const STEP = fc.record({
  euros: fc.integer({ min: 1, max: 30 }),
  payee: fc.constantFrom(...PAYEES),
  aheadHours: fc.oneof(fc.constant(0), fc.integer({ min: 1, max: 40 * 24 })),
  waitHours: fc.oneof(fc.constant(0), fc.integer({ min: 1, max: 5 * 24 })),
  thenCancels: fc.nat(7),
});

describeIn('postgres')('limits, where payments have dates', () => {
  let policy;
  beforeAll(async () => {
    policy = await startPolicy();
  });
  afterAll(() => policy?.stop());

  it.each([
    [{ period: 'month' }, false],
    [{ rolling: 'P10D' }, false],
    [{ rolling: 'P10D', per: 'payee' }, false],
    [{ rolling: 'P20D' }, true],
  ])('allow exactly what keeps every window within %j, shared: %s', async (span, isShared) => {
    const [steps] = fc.sample(fc.array(STEP, { minLength: 70, maxLength: 70 }), {
      seed: JSON.stringify(span).length,
      numRuns: 1,
    });
    const limits = [{ ...span, maxAmount: '90.00' }];
    if (isShared) await policy.call('POST', '/v1/budgets', { name: 'shared', currency: 'EUR', limits });
    const mandate = await policy.register({
      maxTotal: '9000.00',
      // Orders have no fee.
      payees: PAYEES.map((id) => ({ id, name: id, rail: 'order', account: `${id}@shop.example` })),
      ...(isShared ? { budgets: ['shared'] } : { limits }),
    });
    const payments = [];
    const verdicts = new Set();
    for (const [nth, { euros, payee, aheadHours, waitHours, thenCancels }] of steps.entries()) {
      // The minutes keep every payment off every window's edge, since the clock runs on.
      const nowMs = (await policy.now()) + waitHours * HOUR_MS + 61_000;
      await policy.travelTo(nowMs);
      const atMs = nowMs + aheadHours * HOUR_MS;
      const counted = payments.filter((each) => !span.per || each.payee === payee);
      const used = fullest(counted, span, atMs);
      const payAt = aheadHours > 0 ? new Date(atMs).toISOString() : undefined;
      const payment = await policy.propose(mandate, `${euros}.00`, { payee, payAt });
      expect({ nth, remaining: payment.remaining }).toEqual({
        nth,
        remaining: used + euros > 90 ? `${90 - used}.00` : undefined,
      });
      verdicts.add(payment.status);
      if (payment.verdict === 'ALLOW') payments.push({ id: payment.id, euros, payee, atMs });
      const cancelled = payments.at(-1 - (nth % 3));
      if (thenCancels === 0 && cancelled?.atMs > nowMs + HOUR_MS) {
        await policy.call('POST', `/v1/payments/${cancelled.id}/cancel`, {});
        payments.splice(payments.indexOf(cancelled), 1);
      }
      if (nth === 40) await policy.rebuild();
    }
    expect([...verdicts].sort()).toEqual(['approved', 'denied', 'scheduled']);
  });
});
