import { Pacer } from './pacer.js';

it('lets a burst through, spaces what follows, and books nothing that it refuses', () => {
  const pacer = new Pacer({ perSecond: 10, burst: 20, longestWaitMs: 2_000 });
  const waits = Array.from({ length: 6 }, () => pacer.book('noisy', 10, 0));
  expect(waits).toEqual([0, 0, 1_000, 2_000, undefined, undefined]);
  expect(pacer.book('bystander', 10, 0)).toBe(0);
  expect(pacer.book('noisy', 10, 1_000)).toBe(2_000);
});

it('saves up no more than the burst', () => {
  const pacer = new Pacer({ perSecond: 10, burst: 20 });
  pacer.book('idle', 10, 0);
  expect([20, 10].map((cost) => pacer.book('idle', cost, 3_600_000))).toEqual([0, 1_000]);
});
