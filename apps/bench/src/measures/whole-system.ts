import { setTimeout as sleep } from 'node:timers/promises';
import { SERVICES } from '#contracts';
import { until, type SeparateOutlay } from '#testing';
import { startRowLock } from '../baselines/servers.js';
import { elapsedMs, interleave, showRatio, showResult, showSamples } from '../figures.js';
import { cpuSeconds, metricOf, peakMegabytes } from '../gauges.js';
import { agentTarget, drive, type Target } from '../load.js';
import { baselineDatabase, deploy, numberFrom, type Measure } from '../rig.js';

const PAYMENTS_A_ROUND = 4_000;
const STEP = 250;
/** No more are proposed while this many are unpaid, so a backlog cannot hide a slow stage. */
const MAX_UNPAID = 500;
const IDLE_SECONDS = 10;

/** Takes payments through the whole system. */
export class Payer {
  proposed = 0;

  constructor(
    private readonly outlay: SeparateOutlay,
    private readonly target: Target,
  ) {}

  async pay(payments: number): Promise<void> {
    const { outlay } = this;
    const unpaid = (): Promise<number> =>
      numberFrom(
        outlay,
        `SELECT count(*) FROM mandate_policy.payments WHERE status IN ('approved', 'pending', 'unknown')`,
      );
    for (const last = this.proposed + payments; this.proposed < last; this.proposed += STEP) {
      await until(async () => (await unpaid()) <= MAX_UNPAID);
      await drive(this.target, { connections: 32, requests: STEP });
    }
    await until(async () => (await unpaid()) === 0);
    await until(
      async () =>
        (await metricOf(outlay.replica('reconciliation'), 'outlay_payments_matched')) >= this.proposed,
    );
    await until(() => isEverythingChained(outlay));
  }
}

export const wholeSystem: Measure = async (rig, atEnd) => {
  const outlay = await deploy(rig, atEnd);
  const rowLock = await startRowLock(await baselineDatabase(rig, atEnd));
  atEnd(() => rowLock.process.kill());
  const payer = new Payer(outlay, await agentTarget(outlay, 1));

  const rates = await interleave(rig.rounds, {
    'row lock, decided': async () => (await drive(rowLock, { connections: 64, seconds: 4 })).perSecond,
    'Outlay, decided, paid, matched and chained': async () =>
      (1_000 * PAYMENTS_A_ROUND) / (await elapsedMs(() => payer.pay(PAYMENTS_A_ROUND))),
  });
  showSamples(rates, 'a second');
  showRatio(
    'against row lock',
    rates['Outlay, decided, paid, matched and chained'],
    rates['row lock, decided'],
    { atLeast: 0.75 },
  );
  const costs = outlay.replicas.map(
    ({ part, pid }) => `${part} ${((1_000 * cpuSeconds(pid)) / payer.proposed).toFixed(2)}`,
  );
  console.log(`  CPU ms a payment: ${costs.join(', ')}`);
  await showFootprints(outlay);
};

export async function isEverythingChained(outlay: SeparateOutlay): Promise<boolean> {
  const written = SERVICES.map(
    (service) => `(SELECT coalesce(sum(position), 0) FROM ${service.replace('-', '_')}.streams)`,
  ).join(' + ');
  return (await numberFrom(outlay, `SELECT max(size) - (${written}) FROM ledger.checkpoints`)) >= 0;
}

async function showFootprints(outlay: SeparateOutlay): Promise<void> {
  const replicas = SERVICES.map((service) => outlay.replica(service));
  for (const { part, pid } of replicas)
    showResult(`${part} at its peak`, peakMegabytes(pid), { atMost: 300 }, ' MB');
  await sleep(IDLE_SECONDS * 1_000);
  const before = replicas.map(({ pid }) => cpuSeconds(pid));
  await sleep(IDLE_SECONDS * 1_000);
  replicas.forEach(({ part, pid }, index) =>
    showResult(
      `${part} when idle`,
      (100 * (cpuSeconds(pid) - (before[index] ?? 0))) / IDLE_SECONDS,
      { atMost: 3 },
      '% of a core',
    ),
  );
}
