import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { SERVICES } from '#contracts';
import {
  OUTLAY_BIN,
  PROJECT_ROOT,
  SeparateOutlay,
  startLocalKafka,
  startLocalPostgres,
  type Part,
} from '#testing';
import { Caller } from './caller.js';
import { check, type Violation } from './checker.js';
import { DatabaseProxy } from './database-proxy.js';
import { Faults, type Servers } from './faults.js';
import { gatherEvidence } from './gather.js';
import { GUARDS } from './guards.js';
import { Random } from './random.js';
import { Workload } from './workload.js';

export interface Trial {
  readonly seed: number;
  readonly payments: number;
  readonly faults: number;
  /** The name of a guard to remove. */
  readonly without?: string;
}

export interface TrialResult {
  readonly decisions: number;
  readonly transfers: number;
  readonly escalated: number;
  readonly fired: Readonly<Record<string, number>>;
  readonly violations: readonly Violation[];
}

const SETTINGS = {
  OUTLAY_PAYPAL_TIMEOUT_MS: '3000',
  OUTLAY_EXECUTOR_LEASE_MS: '4000',
  OUTLAY_DATABASE_POOL_SIZE: '6',
};

/** Servers of its own, because it restarts them. */
export async function withServers<Result>(work: (servers: Servers) => Promise<Result>): Promise<Result> {
  const [postgres, kafka] = await Promise.all([startLocalPostgres(), startLocalKafka()]);
  try {
    return await work({ postgres, kafka });
  } finally {
    await Promise.all([postgres.stop(), kafka.stop()]);
  }
}

function commandFor(part: Part, guard: string | undefined): string[] {
  if (guard === undefined || GUARDS[guard]?.service !== part) return [OUTLAY_BIN];
  return ['--import', new URL(`../dist/saboteur.js?${guard}`, import.meta.url).href, OUTLAY_BIN];
}

/** One seed, on a new deployment with two replicas of every service. */
export async function runTrial(servers: Servers, trial: Trial): Promise<TrialResult> {
  const proxy = new DatabaseProxy(Number(new URL(servers.postgres.url).port));
  const outlay = await SeparateOutlay.start({
    postgresUrl: servers.postgres.url,
    databaseHost: await proxy.listen(),
    brokers: servers.kafka.brokers,
    replicas: Object.fromEntries(SERVICES.map((service) => [service, 2])),
    settings: SETTINGS,
    command: (part) => commandFor(part, trial.without),
  });
  try {
    return await drive(outlay, new Faults(outlay, servers, proxy, new Random(`${trial.seed} faults`)), trial);
  } finally {
    // The latest run's logs, for when it has found something.
    mkdirSync(join(PROJECT_ROOT, '.cache'), { recursive: true });
    writeFileSync(join(PROJECT_ROOT, '.cache', `chaos-${trial.without ?? trial.seed}.log`), outlay.logs());
    await outlay.stop();
    proxy.close();
  }
}

async function drive(
  outlay: SeparateOutlay,
  faults: Faults,
  { seed, payments, faults: count }: Trial,
): Promise<TrialResult> {
  const startedAt = new Date();
  const admin = new Caller(
    outlay.replicasOf('gateway').map(({ url }) => outlay.admin.at(url)),
    new Random(`${seed} gateways`),
  );
  const workload = new Workload(seed, admin, outlay.simulator);
  let areFaultsOver = false;
  await Promise.all([
    faults.inject(count).finally(() => (areFaultsOver = true)),
    workload.run(payments, () => areFaultsOver),
  ]);
  const dead = outlay.replicas.find(({ pid }) => pid === undefined);
  if (dead) throw new Error(`${dead.part} died by itself:\n${dead.output.slice(-2_000)}`);
  const evidence = await gatherEvidence(outlay, admin, workload, startedAt);
  return {
    decisions: new Set(evidence.answers.map(({ id }) => id)).size,
    transfers: evidence.transfers.length,
    escalated: evidence.events.filter(({ type }) => type === 'outlay.payment.escalated.v1').length,
    fired: faults.fired,
    violations: check(evidence),
  };
}
