import { basisOf } from './verdict.js';

const file = (from: number, statesItsPeriod: boolean) => ({
  from,
  to: from + 1_000,
  source: 'statement' as const,
  statesItsPeriod,
});

it('warns where a download follows reports, and at no other seam', () => {
  const warns = (...kinds: boolean[]): boolean =>
    basisOf(kinds.map((isReport, index) => file(index * 1_000, isReport))).includes('pending then');
  expect([warns(true, false), warns(false, true), warns(true, true), warns(false, false)]).toEqual([
    true,
    false,
    false,
    false,
  ]);
});

it('warns of that seam in the periods on both sides of it, and in no later one', () => {
  const all = [file(0, true), file(1_000, false), file(2_000, false)];
  expect(all.map((own) => basisOf([own], all).includes('pending then'))).toEqual([true, true, false]);
});
