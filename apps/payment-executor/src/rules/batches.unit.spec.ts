import fc from 'fast-check';
import { applyResult } from './apply-result.js';
import { groupPayouts, startPayouts } from './batches.js';
import { Life, MINUTE, POLICY, refused, THROTTLED, UNKNOWN } from './life.fixture.js';
import { Pace } from './pace.js';
import { PaymentExecution } from './payment-execution.js';
import { planWhenDue } from './plan.js';

const payouts = (...currencies) =>
  currencies.map((currency, nth) => {
    const { approval, progress, now } = new Life({ currency });
    return new PaymentExecution({ ...approval, paymentId: `pay-${nth}` }, progress, now);
  });

let batches = 0;
/** Attempts them, and gives each call as its key and members. */
function send(executions, restores = {}) {
  const ready = executions.flatMap((execution) => {
    const next = planWhenDue(execution, POLICY, restores);
    return next.kind === 'ready' ? { execution, request: next.request } : [];
  });
  return groupPayouts(ready, POLICY).map((call) => {
    const started = startPayouts(call, `batch-${++batches}`, POLICY);
    return { key: started[0][1].request.requestId, members: started.map(([execution]) => execution) };
  });
}

function answer({ members }, result) {
  for (const each of members)
    applyResult(each, { ...result, items: members.length, attempt: each.state.attempts });
}
const sizes = (calls) => calls.map(({ members }) => members.length);

it('shares a call among those of one currency, up to the limit, and sends a lone one under its own id', () => {
  const calls = send(payouts('EUR', 'USD', 'EUR', 'EUR', 'EUR', 'EUR', 'EUR'));
  expect(sizes(calls)).toEqual([4, 1, 2]);
  expect(calls[1].key).toBe('pay-1');
});

it.each([UNKNOWN, THROTTLED])('keeps a batch as it is after $kind, whoever else waits', (result) => {
  const all = payouts('EUR', 'EUR', 'EUR');
  const [first] = send(all.slice(0, 2));
  answer(first, result);
  expect(send(all).map(({ key }) => key)).toEqual([first.key, 'pay-2']);
});

it('sends a payout that was held under its own id, as a restore can bring its hold back', () => {
  const [first, ...others] = payouts('EUR', 'EUR', 'EUR');
  const held = new PaymentExecution({ ...first.approval, wasHeld: true }, first.state, first.now);
  const calls = send([held, ...others]);
  expect([calls[0].key, sizes(calls)]).toEqual(['pay-0', [1, 2]]);
});

it('halves a refused batch, and fails only what is refused alone', () => {
  const all = payouts('EUR', 'EUR', 'EUR', 'EUR');
  answer(send(all)[0], refused());
  const halves = send(all);
  expect(sizes(halves)).toEqual([2, 2]);
  answer(halves[0], refused());
  const singles = send(all.slice(0, 2));
  expect(singles.map(({ key }) => key)).toEqual(['pay-0', 'pay-1']);
  answer(singles[0], refused());
  expect(all.map(({ status }) => status)).toEqual(['failed', 'approved', 'approved', 'approved']);
});

it('does not split a batch whose earlier attempt was never answered', () => {
  const all = payouts('EUR', 'EUR');
  const [first] = send(all);
  answer(first, UNKNOWN);
  answer(send(all)[0], refused());
  expect(send(all)).toMatchObject([{ key: first.key }]);
  expect(all.map(({ status }) => status)).toEqual(['unknown', 'unknown']);
});

it('after a restore, sends one with no attempt on record under its own id, as release 1 may have', () => {
  const all = payouts('EUR', 'EUR');
  expect(send(all, { recoveredAt: all[0].now + MINUTE }).map(({ key }) => key)).toEqual(['pay-0', 'pay-1']);
});

it('where attempts may be lost, repeats only what is known to have gone alone', () => {
  const all = payouts('EUR', 'EUR', 'EUR', 'EUR');
  send(all.slice(0, 1));
  send(all.slice(1, 3));
  const at = all[0].now + MINUTE;
  expect(send(all, { recoveredAt: at, eventsLostAt: at })).toMatchObject([{ key: 'pay-0' }]);
  expect(all.map(({ state }) => state.escalation?.isHalted)).toEqual([undefined, true, true, true]);
});

it('pays no item twice and frees none that was paid, whatever the answers and whoever is due', () => {
  const fate = fc.constantFrom('lost', 'paid unanswered', 'refused', 'throttled');
  const round = fc.tuple(fc.subarray([0, 1, 2, 3, 4, 5]), fc.array(fate, { minLength: 6, maxLength: 6 }));
  fc.assert(
    fc.property(fc.array(round, { maxLength: 10 }), (rounds) => {
      const all = payouts(...Array(6).fill('EUR'));
      const atPayPal = new Map();
      for (const [due, fates] of rounds)
        send(due.map((nth) => all[nth])).forEach((call, nth) => {
          if (fates[nth] === 'paid unanswered' && !atPayPal.has(call.key))
            atPayPal.set(call.key, call.members);
          answer(call, { refused: refused(), throttled: THROTTLED }[fates[nth]] ?? UNKNOWN);
        });
      const paid = [...atPayPal.values()].flat();
      expect(new Set(paid).size).toBe(paid.length);
      expect(paid.filter(({ status }) => status !== 'unknown')).toEqual([]);
    }),
    { seed: 20, numRuns: 300 },
  );
});

it.each([2, 7, 380])('makes nearly %i calls in a minute, and never more', (limit) => {
  const pace = new Pace(limit);
  const times = [];
  for (let now = 0, debtMs = 0; now < 3 * MINUTE; now += 10, debtMs = Math.max(0, debtMs - 10)) {
    const free = pace.freeCalls(debtMs);
    times.push(...Array(free).fill(now));
    debtMs += free * pace.intervalMs;
  }
  const most = Math.max(
    ...times.map((from) => times.filter((at) => at >= from && at < from + MINUTE).length),
  );
  expect(most).toBeLessThanOrEqual(limit);
  expect(most).toBeGreaterThanOrEqual(limit - 1);
});
