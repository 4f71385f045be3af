import { setTimeout as sleep } from 'node:timers/promises';
import { until } from '#testing';
import { perRowChainRate } from '../baselines/per-row-chain.js';
import { elapsedMs, interleave, showRatio, showResult, showSamples } from '../figures.js';
import { peakMegabytes } from '../gauges.js';
import { agentTarget, drive } from '../load.js';
import { baselineDatabase, deploy, numberFrom, outboxDrained, type Measure } from '../rig.js';

const EVENTS_A_ROUND = 15_000;

export const ledgerAppends: Measure = async (rig, atEnd) => {
  const outlay = await deploy(rig, atEnd, ['payment-executor', 'reconciliation', 'paypal-simulator']);
  const chainUrl = await baselineDatabase(rig, atEnd);
  const target = await agentTarget(outlay, 1);
  const ledger = outlay.replica('ledger');
  const signedSize = (): Promise<number> => numberFrom(outlay, 'SELECT max(size) FROM ledger.checkpoints');
  await outlay.admin.must('GET', '/v1/ledger/verify');

  const rates = await interleave(rig.rounds, {
    // The ledger is paused while real decisions fill its topic, and timed until a checkpoint covers them all.
    'Outlay, from Kafka to a checkpoint': async () => {
      const before = await signedSize();
      ledger.signal('SIGSTOP');
      await drive(target, { connections: 64, requests: EVENTS_A_ROUND });
      await outboxDrained(outlay);
      await sleep(500);
      ledger.signal('SIGCONT');
      const ms = await elapsedMs(() => until(async () => (await signedSize()) >= before + EVENTS_A_ROUND));
      await sleep(2_500);
      return (1_000 * EVENTS_A_ROUND) / ms;
    },
    'per-row chain': async () => {
      const [latest] = await outlay.sql<{ record: string }>(
        'SELECT record FROM ledger.records ORDER BY idx DESC LIMIT 1',
      );
      return perRowChainRate(chainUrl, latest?.record ?? '', 2_000);
    },
  });
  showSamples(rates, 'a second');
  showRatio(
    'against the per-row chain',
    rates['Outlay, from Kafka to a checkpoint'],
    rates['per-row chain'],
    { atLeast: 5 },
  );
  showResult('ledger at its peak', peakMegabytes(ledger.pid), { atMost: 300 }, ' MB');
};
