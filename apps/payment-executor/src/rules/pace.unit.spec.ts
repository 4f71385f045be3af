import { MINUTE } from './life.fixture.js';
import { Pace } from './pace.js';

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
