import fc from 'fast-check';
import { amountIn, Meters } from './index.js';

const ROLLING_MS = 50;
const SCOPES = [
  { measure: 'cost' },
  { measure: 'amount', payee: 'a', recipient: 'x' },
  { measure: 'unattended', recipient: 'y' },
];

const step = fc.oneof(
  fc.record({ passMs: fc.integer({ min: -10, max: 40 }) }),
  fc.record({ toggle: fc.nat() }),
  fc.record({
    payee: fc.constantFrom('a', 'b'),
    recipient: fc.constantFrom('x', 'y'),
    cents: fc.bigInt(1n, 99n),
    feeCents: fc.bigInt(0n, 9n),
    isUnattended: fc.boolean(),
  }),
);

function sumOf(charges, span, fromMs, toMs, oldestFromMs = fromMs) {
  const counted = charges.filter((each) => amountIn(span, each) !== undefined);
  const within = counted.filter(({ decidedAtMs }) => decidedAtMs >= fromMs && decidedAtMs < toMs);
  const times = counted.map(({ decidedAtMs }) => decidedAtMs).filter((ms) => ms >= oldestFromMs);
  return {
    cents: within.reduce((sum, each) => sum + amountIn(span, each), 0n),
    count: within.length,
    oldestMs: times.length > 0 ? Math.min(...times) : undefined,
  };
}

it('keeps each meter equal to its sum as payments come, are freed and prove paid, and as the clock runs either way', () => {
  const property = fc.property(fc.array(step, { maxLength: 60, size: 'max' }), (steps) => {
    const [meters, charges] = [new Meters(), []];
    let nowMs = 1_000;
    for (const each of [{ passMs: 0 }, ...steps]) {
      const toggled = charges[each.toggle % charges.length];
      nowMs += each.passMs ?? 0;
      if (toggled) {
        meters.count(toggled, -1);
        toggled.use = toggled.use === 'none' ? 'spent' : 'none';
        meters.count(toggled, 1);
      } else if (each.cents) {
        charges.push({ ...each, budgetIds: ['root'], use: 'reserved', decidedAtMs: nowMs });
        meters.count(charges.at(-1), 1);
      }
      const spans = SCOPES.flatMap((scope) => [
        { ...scope, budgetId: 'root', key: 'rolling', startMs: nowMs - ROLLING_MS, rollingMs: ROLLING_MS },
        { ...scope, budgetId: 'root', key: 'period', startMs: nowMs - (nowMs % 100) },
      ]);
      for (const shift of meters.advance(spans, () => false))
        meters.shift(shift, sumOf(charges, shift.span, shift.fromMs, shift.toMs, shift.oldestFromMs));
      for (const span of spans) {
        const { oldestMs, ...sum } = sumOf(charges, span, span.startMs, Infinity);
        expect(meters.find(span).meter).toMatchObject(span.rollingMs ? { ...sum, oldestMs } : sum);
      }
    }
  });
  fc.assert(property, { seed: 1, numRuns: 100 });
});
