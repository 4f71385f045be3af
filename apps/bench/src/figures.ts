import { availableParallelism } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { stolenSeconds } from './gauges.js';

const NOISY_SHARE = 0.1;

/** Gives a function that says which share of the CPU the host has taken since. */
export function watchHost(): () => number {
  const [stolenBefore, startedAt] = [stolenSeconds(), performance.now()];
  return () =>
    (stolenSeconds() - stolenBefore) / ((availableParallelism() * (performance.now() - startedAt)) / 1_000);
}

export function median(values: readonly number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  return ((sorted[(sorted.length - 1) >> 1] ?? NaN) + (sorted[sorted.length >> 1] ?? NaN)) / 2;
}

const rounded = (value: number): string =>
  value.toLocaleString('en-US', { maximumFractionDigits: value < 10 ? 2 : value < 100 ? 1 : 0 });

/** Runs each contender once per round, after a round that warms them up, so that noise falls on all alike.
 * A round that the host disturbed is repeated, until that has doubled the rounds. */
export async function interleave<Name extends string>(
  rounds: number,
  contenders: Readonly<Record<Name, () => Promise<number>>>,
): Promise<Record<Name, number[]>> {
  const entries = Object.entries(contenders) as [Name, () => Promise<number>][];
  const samples = Object.fromEntries(entries.map(([name]) => [name, [] as number[]])) as Record<
    Name,
    number[]
  >;
  for (let round = 0, repeats = 0; round <= rounds; round++) {
    const hostShare = watchHost();
    const values: number[] = [];
    for (const [, run] of entries) values.push(await run());
    if (round === 0) continue;
    const share = hostShare();
    const isRepeated = share > NOISY_SHARE && repeats++ < rounds;
    if (share > NOISY_SHARE)
      console.log(
        `  the host took ${Math.round(100 * share)}% of the CPU in round ${round}, which is ${isRepeated ? 'repeated' : 'kept'}`,
      );
    if (isRepeated) round--;
    else entries.forEach(([name], at) => samples[name].push(values[at] ?? NaN));
  }
  return samples;
}

export function showSamples(samples: Readonly<Record<string, readonly number[]>>, unit: string): void {
  for (const [name, values] of Object.entries(samples)) {
    console.log(
      `  ${name}: ${rounded(median(values))} ${unit} (${rounded(Math.min(...values))} to ${rounded(Math.max(...values))})`,
    );
  }
}

export type Goal = { readonly atLeast: number } | { readonly atMost: number };

export function showResult(name: string, value: number, goal: Goal, unit = ''): void {
  const [met, target] =
    'atLeast' in goal
      ? [value >= goal.atLeast, `at least ${rounded(goal.atLeast)}`]
      : [value <= goal.atMost, `at most ${goal.atMost}`];
  console.log(`  ${met ? 'met   ' : 'MISSED'} ${name}: ${rounded(value)}${unit}; the target is ${target}`);
}

export function showRatio(
  name: string,
  ours: readonly number[],
  baseline: readonly number[],
  goal: Goal,
): void {
  showResult(name, median(ours) / median(baseline), goal);
}

export async function elapsedMs(work: () => Promise<unknown>): Promise<number> {
  const startedAt = performance.now();
  await work();
  return performance.now() - startedAt;
}

/** Waits by short, even pauses. The growing ones of `until` would add up to a quarter of a second to a timing. */
export async function promptly(isDone: () => Promise<boolean>): Promise<void> {
  for (const deadline = performance.now() + 60_000; !(await isDone()); await sleep(15))
    if (performance.now() > deadline) throw new Error('What was timed did not end within a minute');
}
