import { parseArgs } from 'node:util';
import type { Servers } from './faults/context.js';
import { ROUND_KINDS } from './faults/schedule.js';
import { GUARDS } from './guards.js';
import { runTrial, withServers, type Trial, type TrialResult } from './trial.js';

const USAGE = `npm run chaos -- [--seed N] [--seeds COUNT] [--payments N] [--faults N] [--rounds N] [--only ${ROUND_KINDS.join(',')}] [--without ${Object.keys(GUARDS).join('|')}|each]`;

const { values } = parseArgs({
  options: {
    seed: { type: 'string', default: '1' },
    seeds: { type: 'string', default: '1' },
    payments: { type: 'string', default: '1000' },
    faults: { type: 'string', default: '26' },
    rounds: { type: 'string', default: '1' },
    only: { type: 'string' },
    without: { type: 'string' },
  },
});
const [seed = 0, seeds = 0, payments = 0, faults = 0, rounds = 0] = [
  values.seed,
  values.seeds,
  values.payments,
  values.faults,
  values.rounds,
].map(Number);
const kinds = values.only?.split(',') ?? ROUND_KINDS;
const guards = Object.keys(GUARDS).filter((name) => values.without === 'each' || values.without === name);
if (
  ![seed, seeds, payments, faults, rounds].every(Number.isSafeInteger) ||
  rounds < 0 ||
  !kinds.every((kind) => ROUND_KINDS.includes(kind)) ||
  seeds < 1 ||
  (values.without !== undefined && guards.length === 0)
) {
  console.error(USAGE);
  process.exit(2);
}

const sum = (numbers: readonly number[]): number => numbers.reduce((total, each) => total + each, 0);

function describe({
  decisions,
  transfers,
  batched,
  underAp2,
  inRuns,
  retried,
  dated,
  runs,
  escalated,
  lost,
  fired,
  violations,
}: TrialResult): string {
  const kinds = `${batched} in batches, ${underAp2} under AP2, ${inRuns} in runs, ${retried} retried, ${dated} dated`;
  const endings = Object.entries(runs).map(([status, count]) => `${count} ${status}`);
  const counts = `${decisions} decisions, ${transfers} transfers (${kinds}), ${sum(Object.values(runs))} runs (${endings.join(', ')}), ${escalated} escalated, ${lost} lost in failovers, ${sum(Object.values(fired))} faults`;
  const firstOfEach = new Map(
    violations.toReversed().map((violation) => [violation.broken, violation.detail]),
  );
  const lines = [...firstOfEach].map(
    ([broken, detail]) => `\n  ${broken === 'unfinished' ? broken : `promise ${broken}`}: ${detail}`,
  );
  return `${counts}, ${violations.length} violations${lines.sort().join('')}`;
}

async function timed(servers: Servers, trial: Trial): Promise<TrialResult> {
  const startedAt = Date.now();
  const result = await runTrial(servers, trial);
  const name = trial.without === undefined ? `seed ${trial.seed}` : `without ${trial.without}`;
  console.log(`${name} (${Math.round((Date.now() - startedAt) / 1_000)} s): ${describe(result)}`);
  return result;
}

async function campaign(servers: Servers): Promise<boolean> {
  const results: TrialResult[] = [];
  for (let next = seed; next < seed + seeds; next++)
    results.push(await timed(servers, { seed: next, payments, faults, rounds, kinds }));
  const total = (count: (result: TrialResult) => number): number => sum(results.map(count));
  const fired = Object.keys(results[0]?.fired ?? {}).map(
    (kind) => [kind, total((result) => result.fired[kind] ?? 0)] as const,
  );
  console.log(`Fired: ${fired.map(([kind, times]) => `${kind} ${times}`).join(', ')}`);
  const violations = total((result) => result.violations.length);
  const counts = `${total(({ decisions }) => decisions)} decisions, ${total(({ transfers }) => transfers)} transfers, ${total(({ lost }) => lost)} lost in failovers`;
  console.log(
    `In all: ${seeds} seeds, ${counts}, ${sum(fired.map(([, times]) => times))} faults, ${violations} violations`,
  );
  return violations === 0 && fired.every(([, times]) => times > 0);
}

/** Passes when the checker reports, for each guard removed, the promise that the guard keeps. */
async function sabotage(): Promise<boolean> {
  const unnoticed: string[] = [];
  for (const without of guards) {
    const against = GUARDS[without]?.against;
    const plan =
      against === undefined
        ? { faults, rounds: 0, kinds: [] }
        : { faults: 0, rounds: Math.max(1, rounds), kinds: [against] };
    const { violations } = await withServers(plan.rounds > 0, (servers) =>
      timed(servers, { seed, payments, without, ...plan }),
    );
    if (!violations.some(({ broken }) => broken === GUARDS[without]?.keeps)) unnoticed.push(without);
  }
  console.log(
    unnoticed.length === 0
      ? 'The checker noticed every removed guard.'
      : `Not noticed: ${unnoticed.join(', ')}`,
  );
  return unnoticed.length === 0;
}

process.on('SIGINT', () => process.exit(130)).on('SIGTERM', () => process.exit(143));
process.exit((await (guards.length > 0 ? sabotage() : withServers(rounds > 0, campaign))) ? 0 : 1);
