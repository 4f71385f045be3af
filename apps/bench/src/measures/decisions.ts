import type { Part, SeparateOutlay } from '#testing';
import { startOpa, startRowLock } from '../baselines/servers.js';
import { elapsedMs, interleave, showRatio, showResult, showSamples } from '../figures.js';
import { peakMegabytes } from '../gauges.js';
import { agentTarget, companyTarget, drive, type Target } from '../load.js';
import { baselineDatabase, deploy, outboxDrained, type Measure } from '../rig.js';

const SECONDS = 6;
const COMPANY = 'Outlay, a directory payee and a shared budget';

export const DOWNSTREAM: readonly Part[] = [
  'payment-executor',
  'ledger',
  'reconciliation',
  'paypal-simulator',
];

const rateOf = (target: Target) => async (): Promise<number> =>
  (await drive(target, { connections: 64, seconds: SECONDS })).perSecond;

/** The time that the outbox takes to empty counts against the rate. */
export async function publishedRate(outlay: SeparateOutlay, target: Target): Promise<number> {
  return (
    ((await rateOf(target)()) * SECONDS) / (SECONDS + (await elapsedMs(() => outboxDrained(outlay))) / 1_000)
  );
}

export const decisions: Measure = async (rig, atEnd) => {
  const outlay = await deploy(rig, atEnd, DOWNSTREAM);
  const [rowLock, opa] = [await startRowLock(await baselineDatabase(rig, atEnd)), await startOpa()];
  atEnd(() => Promise.all([rowLock.process.kill(), opa?.process.kill()]));
  const [one, many] = [await agentTarget(outlay, 1), await agentTarget(outlay, 1_000)];

  const company = await companyTarget(outlay);

  const rates = await interleave(rig.rounds, {
    'row lock': rateOf(rowLock),
    OPA: opa ? rateOf(opa) : () => Promise.resolve(NaN),
    [COMPANY]: () => publishedRate(outlay, company),
    'Outlay, one mandate': () => publishedRate(outlay, one),
    'Outlay, 1,000 mandates': () => publishedRate(outlay, many),
  });
  showSamples(rates, 'a second');
  showRatio('against row lock', rates[COMPANY], rates['row lock'], { atLeast: 5 });
  if (opa) showRatio('against OPA', rates[COMPANY], rates.OPA, { atLeast: 0.5 });
  else console.log('  OPA was skipped: there is no opa on the PATH');
  showRatio('1,000 mandates against one', rates['Outlay, 1,000 mandates'], rates['Outlay, one mandate'], {
    atLeast: 0.7,
  });

  const latencyOf = (target: Target) => async (): Promise<number> =>
    (await drive(target, { connections: 1, seconds: 2 })).medianMs;
  const latencies = await interleave(rig.rounds, {
    'row lock, one connection': latencyOf(rowLock),
    'Outlay, one connection': latencyOf(one),
  });
  showSamples(latencies, 'ms');
  showRatio(
    'latency against row lock',
    latencies['Outlay, one connection'],
    latencies['row lock, one connection'],
    { atMost: 1.3 },
  );
  for (const part of ['gateway', 'mandate-policy'] as const)
    showResult(`${part} at its peak`, peakMegabytes(outlay.replica(part).pid), { atMost: 300 }, ' MB');
};
