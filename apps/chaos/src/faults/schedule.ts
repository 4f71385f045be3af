import { setTimeout as sleep } from 'node:timers/promises';
import { until } from '#testing';
import { BrokerFaults, REWINDABLE } from './broker-faults.js';
import { PATIENCE, type Fault, type FaultContext } from './context.js';
import { failover } from './failover.js';
import { secondCopy, snapshot, snapshotAcrossRails, snapshotOfRefunds } from './lost-history.js';
import { noisyAgent } from './noisy-agent.js';
import {
  cutAfterCommit,
  cutConnections,
  kill,
  pause,
  restartBroker,
  restartDatabase,
} from './process-faults.js';
import { refusedAgent } from './refused-agent.js';
import { restore, restoreAfterLostTopics } from './restore.js';
import { skewClock, smallSkews } from './skewed-clock.js';
import { stop } from './stops.js';
import { addPartitions, loseLeader, loseTopics, retention } from './topic-faults.js';

export interface Plan {
  /** How many are allowed before the first round, so that there is something to lose. */
  readonly payments: number;
  /** Of the basic kinds. Each comes at least once, unless this is 0. */
  readonly faults: number;
  /** How many times each of `kinds` comes. */
  readonly rounds: number;
  readonly kinds: readonly string[];
}

const BETWEEN_FAULTS_MS = 600;
/** Spreads the other faults over the time that a round's losses take. */
const BETWEEN_FAULTS_IN_ROUND_MS = 3_000;

const BASIC: Readonly<Record<string, Fault>> = {
  kill,
  pause,
  restart_broker: restartBroker,
  restart_database: restartDatabase,
  cut_connections: cutConnections,
  cut_after_commit: cutAfterCommit,
  rewind: (context) => {
    const service = context.random.pick(REWINDABLE);
    return context.turns.take([service], () => new BrokerFaults(context).rewind(service));
  },
  duplicate: (context) =>
    new BrokerFaults(context).duplicate(context.random.pick(['mandate-policy', 'payment-executor'])),
  poison: (context) => new BrokerFaults(context).poison(),
  stop,
};

const PAYPAL_FAULTS = [
  'timeout_before_commit',
  'timeout_after_commit',
  'error_before_commit',
  'error_after_commit',
  'drop_after_commit',
  'rate_limit',
  'decline',
  'webhook_lost',
  'webhook_duplicate',
  'webhook_late',
];

const REPEATABLE = [
  'kill',
  'kill',
  'kill',
  'pause',
  'cut_connections',
  'cut_after_commit',
  'duplicate',
  'error_after_commit',
];

/** Each destroys one copy of some events. They come one after another, since two at once could leave none. */
const LOSSES: Readonly<Record<string, Fault>> = {
  failover,
  restore,
  lose_topics: loseTopics,
  restore_after_lost_topics: restoreAfterLostTopics,
  retention,
};

/** Each has a deployment of its own. They come first in a round, since they take a share of the machine. */
const ASIDES: Readonly<Record<string, Fault>> = {
  snapshot,
  snapshot_of_refunds: snapshotOfRefunds,
  snapshot_across_rails: snapshotAcrossRails,
  second_copy: secondCopy,
};

const IN_ROUNDS: Readonly<Record<string, Fault>> = {
  ...ASIDES,
  ...LOSSES,
  lose_leader: loseLeader,
  add_partitions: addPartitions,
  skew_clock: skewClock,
  small_skews: smallSkews,
  noisy_agent: noisyAgent,
  refused_agent: refusedAgent,
};

/** These hold up payments outside a turn too. */
const OUTAGES = [
  'cut_connections',
  ...Object.keys(LOSSES).filter((kind) => kind !== 'failover'),
  ...PAYPAL_FAULTS.filter((kind) => !kind.startsWith('webhook')),
];

export const ROUND_KINDS: readonly string[] = Object.keys(IN_ROUNDS);

/** Injects faults, several at a time, and counts those that are seen to have fired. */
export class Schedule {
  readonly fired: Record<string, number> = {};

  constructor(private readonly context: FaultContext) {}

  /** Resolves when all have passed. */
  async inject({ payments, faults, rounds, kinds }: Plan): Promise<void> {
    const { random, workload } = this.context;
    const everyBasic = faults > 0 ? [...Object.keys(BASIC), ...PAYPAL_FAULTS] : [];
    for (const kind of [...everyBasic, ...(rounds > 0 ? kinds : [])]) this.fired[kind] = 0;
    const extra = Array.from({ length: Math.max(0, faults - everyBasic.length) }, () =>
      random.pick(REPEATABLE),
    );
    const basic = random.shuffled([...everyBasic, ...extra]);
    if (rounds === 0) await this.overlap(basic, BETWEEN_FAULTS_MS);
    else
      await until(() => workload.allowed >= payments, {
        timeoutMs: PATIENCE.timeoutMs + 1_000 * payments,
        what: 'the first payments',
      });
    for (let round = 0; round < rounds; round++) {
      await this.oneByOne(kinds.filter((kind) => kind in ASIDES));
      const losses = random.shuffled(kinds.filter((kind) => kind in LOSSES));
      const others = [
        ...kinds.filter((kind) => !(kind in LOSSES || kind in ASIDES)),
        ...basic.filter((_kind, at) => at % rounds === round),
      ];
      await Promise.all([
        this.overlap(random.shuffled(others), BETWEEN_FAULTS_IN_ROUND_MS),
        this.oneByOne(losses),
      ]);
    }
    await this.countPayPalFaults();
  }

  private async oneByOne(kinds: readonly string[]): Promise<void> {
    for (const kind of kinds) await this.fire(kind);
  }

  private async overlap(kinds: readonly string[], gapMs: number): Promise<void> {
    const running: Promise<unknown>[] = [];
    for (const kind of kinds) {
      await sleep(gapMs + this.context.random.below(gapMs));
      running.push(this.fire(kind).catch((error: unknown) => error));
    }
    const failure = (await Promise.all(running)).find((result) => result instanceof Error);
    if (failure) throw failure;
  }

  private fire(kind: string): Promise<void> {
    return OUTAGES.includes(kind) ? this.context.outages.during(() => this.play(kind)) : this.play(kind);
  }

  private async play(kind: string): Promise<void> {
    const { outlay, log } = this.context;
    const fault = BASIC[kind] ?? IN_ROUNDS[kind];
    log(kind);
    // Payouts make few calls, so the next call of any kind is mostly a refund's.
    if (kind.endsWith('_after_commit') && !fault)
      await outlay.simulator.must('POST', '/_sim/faults', { fault: kind, times: 1, on: 'payout' });
    if (!fault) return outlay.simulator.must('POST', '/_sim/faults', { fault: kind, times: 1 });
    const hasFired = await fault(this.context);
    log(`${kind} ${hasFired ? 'has passed' : 'had no effect'}`);
    this.count(kind, Number(hasFired));
  }

  private async countPayPalFaults(): Promise<void> {
    const report = (): Promise<{ waiting: object; fired: Record<string, number> }> =>
      this.context.outlay.simulator.must('GET', '/_sim/faults');
    await until(async () => Object.keys((await report()).waiting).length === 0, {
      what: "the simulator's faults to fire",
    });
    for (const [kind, times] of Object.entries((await report()).fired)) this.count(kind, times);
  }

  private count(kind: string, times: number): void {
    this.fired[kind] = (this.fired[kind] ?? 0) + times;
  }
}
