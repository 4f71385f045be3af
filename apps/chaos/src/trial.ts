import { appendFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { SERVICES } from '#contracts';
import {
  KafkaCluster,
  KafkaTopics,
  OUTLAY_BIN,
  PROJECT_ROOT,
  ReplicatedPostgres,
  SeparateOutlay,
  startLocalKafka,
  startLocalPostgres,
  type Part,
} from '#testing';
import { lostDecisions } from './allowed-loss.js';
import { Caller } from './caller.js';
import { check } from './checker.js';
import type { Violation } from './checks.js';
import type { Send } from './evidence.js';
import type { FaultContext, FaultRecord, Servers } from './faults/context.js';
import { DatabaseProxy } from './faults/database-proxy.js';
import { Outages } from './faults/outages.js';
import { Schedule, type Plan } from './faults/schedule.js';
import { Turns } from './faults/turns.js';
import { gatherEvidence } from './gather.js';
import { groupBy } from './group-by.js';
import { GUARDS, without } from './guards.js';
import { Random } from './random.js';
import { itemsIn } from './run-checks.js';
import { tapSends } from './sends.js';
import { Workload } from './workload.js';

export interface Trial extends Plan {
  readonly seed: number;
  /** The name of a guard to remove. */
  readonly without?: string;
}

export interface TrialResult {
  readonly decisions: number;
  readonly transfers: number;
  /** Those that shared their call to PayPal, and those under AP2, a tier and a shared budget. */
  readonly batched: number;
  readonly underAp2: number;
  /** Those of runs' items, those of them that a retry made, and those that had a date. */
  readonly inRuns: number;
  readonly retried: number;
  readonly dated: number;
  /** How many runs ended in each status. */
  readonly runs: Readonly<Record<string, number>>;
  readonly escalated: number;
  /** Decisions that a failover lost before they were published. */
  readonly lost: number;
  readonly fired: Readonly<Record<string, number>>;
  readonly violations: readonly Violation[];
}

const SETTINGS = {
  OUTLAY_PAYPAL_TIMEOUT_MS: '3000',
  OUTLAY_EXECUTOR_LEASE_MS: '4000',
  OUTLAY_DATABASE_POOL_SIZE: '6',
};

/** Low enough for the noisy agent to reach in seconds. */
const NOISE_SETTINGS = { OUTLAY_RATE_PER_SECOND: '50', OUTLAY_AGENT_BYTES_PER_DAY: '1500000' };
/** Shorter than a failover. One replica gives it, and the other the default, which is longer than a seed. */
const SHORT_APPROVAL_SECONDS = '8';
/** In a minute, before the simulator blocks payouts. PayPal does not publish its number. */
const TOLERATED_REFUSALS = 30;
const LOGS = join(PROJECT_ROOT, '.cache');

/** Servers of its own, because it restarts them. */
export async function withServers<Result>(
  areReplicated: boolean,
  work: (servers: Servers) => Promise<Result>,
): Promise<Result> {
  const [postgres, kafka] = await Promise.all(
    areReplicated
      ? [ReplicatedPostgres.start(), KafkaCluster.start()]
      : [startLocalPostgres(), startLocalKafka()],
  );
  try {
    return await work({ postgres, kafka });
  } finally {
    await Promise.all([postgres.stop(), kafka.stop()]);
  }
}

function commandFor(part: Part, guard: string | undefined): string[] {
  if (guard === undefined || GUARDS[guard]?.service !== part) return [OUTLAY_BIN];
  return [...without(guard), OUTLAY_BIN];
}

/** One seed, on a new deployment with two replicas of every service. */
export async function runTrial(servers: Servers, trial: Trial): Promise<TrialResult> {
  const proxy = new DatabaseProxy(Number(new URL(servers.postgres.url).port));
  const record: FaultRecord = { failovers: [], floods: [], sends: [], asides: [], hasLostMessages: false };
  const tap = await tapSends(record.sends);
  const outlay = await SeparateOutlay.start({
    postgresUrl: servers.postgres.url,
    databaseHost: await proxy.listen(),
    brokers: servers.kafka.brokers,
    replicas: Object.fromEntries(SERVICES.map((service) => [service, 2])),
    settings: {
      ...SETTINGS,
      ...(trial.rounds > 0 && NOISE_SETTINGS),
      ...GUARDS[trial.without ?? '']?.settings,
    },
    settingsOf: { 'payment-executor': { OUTLAY_PAYPAL_URL: tap.url } },
    command: (part) => commandFor(part, trial.without),
  });
  // The latest run's logs, for when it has found something.
  const logs = join(LOGS, `chaos-${trial.without ?? trial.seed}`);
  mkdirSync(LOGS, { recursive: true });
  writeFileSync(`${logs}.faults.log`, '');
  try {
    tap.target = outlay.access.simulatorUrl;
    await outlay.simulator.must('POST', '/_sim/settings', { payoutRefusalsPerMinute: TOLERATED_REFUSALS });
    if (trial.rounds > 0) await shortenApprovals(outlay);
    const admin = new Caller(
      outlay.replicasOf('gateway').map(({ url }) => outlay.admin.at(url)),
      new Random(`${trial.seed} gateways`),
    );
    const outages = new Outages();
    return await drive(trial, {
      outlay,
      servers,
      proxy,
      admin,
      topics: new KafkaTopics(servers.kafka.brokers),
      workload: new Workload(trial.seed, admin, outlay.simulator),
      random: new Random(`${trial.seed} faults`, trial.seed * trial.rounds),
      turns: new Turns(outages),
      outages,
      nodeOptions: trial.without && without(trial.without).join(' '),
      record,
      log: (line) => appendFileSync(`${logs}.faults.log`, `${new Date().toISOString()} ${line}\n`),
    });
  } finally {
    writeFileSync(`${logs}.log`, outlay.logs());
    // After a failure a fault may still be restarting the database, and that must not hide the failure.
    await outlay.stop().catch(() => undefined);
    proxy.close();
    await tap.close();
  }
}

async function shortenApprovals(outlay: SeparateOutlay): Promise<void> {
  const replica = outlay.replica('mandate-policy', 1);
  await replica.stop();
  replica.settings.OUTLAY_APPROVAL_SECONDS = SHORT_APPROVAL_SECONDS;
  await replica.start();
}

async function drive(trial: Trial, context: FaultContext): Promise<TrialResult> {
  const { outlay, workload, log } = context;
  const startedAt = new Date();
  const schedule = new Schedule(context);
  let areFaultsOver = false;
  await Promise.all([
    schedule.inject(trial).finally(() => (areFaultsOver = true)),
    workload.run(trial.payments, trial.rounds > 0 ? 5_000 : 1_500, () => areFaultsOver),
  ]);
  const dead = outlay.replicas.find(({ pid }) => pid === undefined);
  if (dead) throw new Error(`${dead.part} died by itself:\n${dead.output.slice(-2_000)}`);
  log('settling');
  const evidence = await gatherEvidence(context, startedAt);
  const violations = check(evidence);
  for (const { broken, detail } of violations) log(`violation of ${broken}: ${detail}`);
  const paidAmong = (ids: readonly (string | undefined)[]): number => {
    const wanted = new Set(ids);
    return evidence.transfers.filter(({ reference }) => wanted.has(reference)).length;
  };
  const items = itemsIn(evidence);
  const answers = [...evidence.answers, ...items];
  const runs: Record<string, number> = {};
  for (const status of Object.values(evidence.runStatuses).sort()) runs[status] = (runs[status] ?? 0) + 1;
  return {
    decisions: new Set(answers.map(({ id }) => id)).size,
    transfers: evidence.transfers.length,
    batched: paidAmong(sharingCalls(evidence.sends)),
    underAp2: paidAmong(evidence.answers.flatMap(({ id, company }) => (company ? id : []))),
    inRuns: paidAmong(items.map(({ id }) => id)),
    retried: paidAmong(evidence.events.flatMap(({ data }) => (data.run?.retries ? data.paymentId : []))),
    dated: paidAmong(answers.flatMap(({ id, notBeforeMs }) => (notBeforeMs ? id : []))),
    runs,
    escalated: evidence.events.filter(({ type }) => type.startsWith('outlay.payment.escalated.')).length,
    lost: lostDecisions(evidence).size,
    fired: schedule.fired,
    violations,
  };
}

/** The payments of one call arrive at one instant. */
function sharingCalls(sends: readonly Send[]): string[] {
  const arrivingAt = groupBy(sends, ({ atMs }) => String(atMs));
  return sends.filter(({ atMs }) => arrivingAt(String(atMs)).length > 1).map(({ paymentId }) => paymentId);
}
