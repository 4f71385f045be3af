import { setTimeout as sleep } from 'node:timers/promises';
import { SERVICES, type ServiceName } from '#contracts';
import { until, type LocalKafka, type LocalPostgres, type Replica, type SeparateOutlay } from '#testing';
import { BrokerFaults, REWINDABLE } from './broker-faults.js';
import type { DatabaseProxy } from './database-proxy.js';
import type { Random } from './random.js';
import { restart } from './restart.js';

export interface Servers {
  readonly postgres: LocalPostgres;
  readonly kafka: LocalKafka;
}

/** Longer than the executor's and the relay's leases, a consumer's session, and an idle transaction's life. */
const PAUSE_MS = 11_000;
const BETWEEN_FAULTS_MS = 600;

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

/** Injects faults, several at a time, and counts those that are seen to have fired. */
export class Faults {
  readonly fired: Record<string, number> = {};
  private readonly broker: BrokerFaults;
  /** Faults on one service or server take turns; all others overlap. */
  private readonly turns = new Map<string, Promise<unknown>>();

  constructor(
    private readonly outlay: SeparateOutlay,
    private readonly servers: Servers,
    private readonly proxy: DatabaseProxy,
    private readonly random: Random,
  ) {
    this.broker = new BrokerFaults(outlay, servers.kafka.brokers);
    for (const kind of [...Object.keys(this.kinds), ...PAYPAL_FAULTS]) this.fired[kind] = 0;
  }

  private readonly kinds: Readonly<Record<string, () => Promise<boolean>>> = {
    kill: () => this.onReplica((replica) => replica.kill().then(() => restart(replica))),
    pause: () =>
      this.onReplica(async (replica) => {
        replica.signal('SIGSTOP');
        await sleep(PAUSE_MS);
        replica.signal('SIGCONT');
      }),
    restart_broker: () =>
      this.inTurn('broker', () =>
        this.servers.kafka.server.kill().then(() => this.servers.kafka.server.start()),
      ),
    restart_database: () => this.inTurn('database', () => this.servers.postgres.crashAndRestart()),
    cut_connections: () => Promise.resolve(this.proxy.cutAll() > 0),
    cut_after_commit: () =>
      this.inTurn('commits', () => {
        const before = this.proxy.commitsCut;
        this.proxy.cutAfterCommits(8);
        return until(() => this.proxy.commitsCut >= before + 8);
      }),
    rewind: () => {
      const service = this.random.pick(REWINDABLE);
      return this.inTurn(service, () => this.broker.rewind(service));
    },
    duplicate: () => this.broker.duplicate(this.random.pick(['mandate-policy', 'payment-executor'])),
    poison: () => this.broker.poison(),
  };

  /** Every kind once, then kills and lighter faults up to `count`. Resolves when all have passed. */
  async inject(count: number): Promise<void> {
    const everyKind = Object.keys(this.fired);
    const repeatable = [
      'kill',
      'kill',
      'kill',
      'pause',
      'cut_connections',
      'cut_after_commit',
      'duplicate',
      'error_after_commit',
    ];
    const extra = Array.from({ length: Math.max(0, count - everyKind.length) }, () =>
      this.random.pick(repeatable),
    );
    const running: Promise<unknown>[] = [];
    for (const kind of this.random.shuffled([...everyKind, ...extra])) {
      await sleep(BETWEEN_FAULTS_MS + this.random.below(BETWEEN_FAULTS_MS));
      const fault = this.kinds[kind]?.().then((hasFired) => this.count(kind, Number(hasFired)));
      running.push(
        (fault ?? this.outlay.simulator.must('POST', '/_sim/faults', { fault: kind, times: 1 })).catch(
          (error: unknown) => error,
        ),
      );
    }
    const failure = (await Promise.all(running)).find((result) => result instanceof Error);
    if (failure) throw failure;
    const report = (): Promise<{ waiting: object; fired: Record<string, number> }> =>
      this.outlay.simulator.must('GET', '/_sim/faults');
    await until(async () => Object.keys((await report()).waiting).length === 0, {
      what: "the simulator's faults to fire",
    });
    for (const [kind, times] of Object.entries((await report()).fired)) this.count(kind, times);
  }

  private count(kind: string, times: number): void {
    this.fired[kind] = (this.fired[kind] ?? 0) + times;
  }

  private onReplica(strike: (replica: Replica) => Promise<unknown>): Promise<boolean> {
    const service: ServiceName = this.random.pick(SERVICES);
    const replica = this.random.pick(this.outlay.replicasOf(service));
    return this.inTurn(service, () => {
      if (replica.pid === undefined)
        throw new Error(`${service} died by itself:\n${replica.output.slice(-2_000)}`);
      return strike(replica);
    });
  }

  private async inTurn(target: string, strike: () => Promise<unknown>): Promise<boolean> {
    const turn = (this.turns.get(target) ?? Promise.resolve()).then(strike);
    this.turns.set(target, turn);
    return (await turn) !== false;
  }
}
