import { setTimeout as sleep } from 'node:timers/promises';
import type { StoredRecord } from '#contracts';
import { perRowChainRate } from '../baselines/per-row-chain.js';
import { startTrillian } from '../baselines/trillian.js';
import { elapsedMs, interleave, promptly, showRatio, showResult, showSamples } from '../figures.js';
import { cpuSeconds, peakMegabytes } from '../gauges.js';
import { agentTarget, drive } from '../load.js';
import { baselineDatabase, deploy, numberFrom, outboxDrained, type Measure } from '../rig.js';

const EVENTS_A_ROUND = 15_000;
const OURS = 'Outlay, from Kafka to a checkpoint';
const CHAIN = 'per-row chain';
const TRILLIAN = 'Trillian in batches';

export const ledgerAppends: Measure = async (rig, atEnd) => {
  const outlay = await deploy(rig, atEnd, ['payment-executor', 'reconciliation', 'paypal-simulator']);
  const chainUrl = await baselineDatabase(rig, atEnd);
  const trillian = await startTrillian(await baselineDatabase(rig, atEnd), atEnd);
  if (!trillian)
    console.log('  Trillian is skipped: it is not installed. docs/performance.md says how to install it.');
  const target = await agentTarget(outlay, 1);
  const ledger = outlay.replica('ledger');
  const signedSize = (): Promise<number> => numberFrom(outlay, 'SELECT max(size) FROM ledger.checkpoints');
  const newestRecord = async (): Promise<string> =>
    (await outlay.admin.must<StoredRecord>('GET', `/v1/ledger/records/${(await signedSize()) - 1}`)).record;
  await outlay.admin.must('GET', '/v1/ledger/verify');

  let cpuMicroseconds = NaN;
  const rates = await interleave<string>(rig.rounds, {
    // The ledger is paused while real decisions fill its topic, and timed until a checkpoint covers them all.
    [OURS]: async () => {
      const [before, cpuBefore] = [await signedSize(), cpuSeconds(ledger.pid)];
      ledger.signal('SIGSTOP');
      await drive(target, { connections: 64, requests: EVENTS_A_ROUND });
      await outboxDrained(outlay);
      await sleep(500);
      ledger.signal('SIGCONT');
      const ms = await elapsedMs(() => promptly(async () => (await signedSize()) >= before + EVENTS_A_ROUND));
      await sleep(2_500);
      cpuMicroseconds = (1e6 * (cpuSeconds(ledger.pid) - cpuBefore)) / EVENTS_A_ROUND;
      return (1_000 * EVENTS_A_ROUND) / ms;
    },
    [CHAIN]: async () => perRowChainRate(chainUrl, await newestRecord(), 2_000),
    ...(trillian && {
      [TRILLIAN]: async () => trillian.rate(Array<string>(EVENTS_A_ROUND).fill(await newestRecord())),
    }),
  });
  showSamples(rates, 'a second');
  const { [OURS]: ours = [], [CHAIN]: chain = [], [TRILLIAN]: peer } = rates;
  showRatio('against the per-row chain', ours, chain, { atLeast: 6 });
  if (peer) showRatio('against Trillian', ours, peer, { atLeast: 0.6 });
  showResult('ledger at its peak', peakMegabytes(ledger.pid), { atMost: 300 }, ' MB');
  console.log(`  the ledger's CPU in the last round: ${Math.round(cpuMicroseconds)} µs a record`);
  const bytes = await numberFrom(outlay, `SELECT pg_total_relation_size('ledger.record_batches')`);
  console.log(`  bytes a record: Outlay ${Math.round(bytes / (await signedSize()))}`);
  if (trillian) console.log(`  bytes a record: Trillian ${Math.round(await trillian.bytesPerLeaf())}`);
};
