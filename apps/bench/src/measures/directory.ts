import type { Backtest, Mandate, PayeeDetails } from '#contracts';
import { officeTerms, type SeparateOutlay } from '#testing';
import { elapsedMs, interleave, showRatio, showResult, showSamples } from '../figures.js';
import { peakMegabytes } from '../gauges.js';
import { drive, proposalUnder, TERMS as UNBOUNDED, type Target } from '../load.js';
import { deploy, outboxDrained, type Measure } from '../rig.js';
import { DOWNSTREAM } from './decisions.js';

const SIZE = 100_000;
const IN_ONE_CALL = 1_000;
const TERMS = officeTerms('buyer', {
  ...UNBOUNDED,
  name: 'suppliers',
  payees: [],
  payeeGroups: ['suppliers'],
  budgets: ['all'],
  limits: [{ rolling: 'P30D', maxAmount: '100000000.00' }],
});

/** A mandate with a directory of this many payees and a shared budget. Its proposals are spread over up to 1,000 of them. */
export async function supplied(outlay: SeparateOutlay, size: number, changes: object = {}): Promise<Target> {
  const approver = await outlay.keyFor('approver');
  for (let first = 0; first < size; first += IN_ONE_CALL) {
    const ids = Array.from(
      { length: Math.min(IN_ONE_CALL, size - first) },
      (_unused, nth) => `payee-${first + nth}`,
    );
    const payees = ids.map((id): PayeeDetails => ({
      id,
      name: id,
      rail: 'payout',
      account: `${id}@example.com`,
      groups: ['suppliers'],
    }));
    await outlay.admin.must('POST', '/v1/payees/import', { payees });
    await approver.must('POST', '/v1/payees/approve', { ids });
  }
  await outlay.admin.must('POST', '/v1/budgets', {
    name: 'all',
    currency: 'EUR',
    limits: [{ period: 'year', maxAmount: '1000000000.00' }],
  });
  const { name = '' } = await outlay.admin.must<Mandate>('POST', '/v1/mandates', { ...TERMS, ...changes });
  await outboxDrained(outlay);
  const bodies = Array.from({ length: 1_000 }, (_unused, nth) =>
    JSON.stringify({ ...proposalUnder(name), payee: `payee-${Math.floor((nth * size) / 1_000)}` }),
  );
  return {
    url: `${outlay.access.url}/v1/payments`,
    key: (await outlay.keyFor('agent', 'buyer')).key,
    bodies,
  };
}

const latencyOf = async (target: Target): Promise<number> =>
  (await drive(target, { connections: 1, seconds: 1 })).medianMs;

export const directory: Measure = async (rig, atEnd) => {
  const size = Math.ceil(SIZE * rig.scale);
  const [small, large] = [await deploy(rig, atEnd, DOWNSTREAM), await deploy(rig, atEnd, DOWNSTREAM)];
  const [few, many] = [await supplied(small, 10), await supplied(large, size)];
  const latencies = await interleave(rig.rounds, { few: () => latencyOf(few), many: () => latencyOf(many) });
  showSamples({ '10 payees': latencies.few, [`${size} payees`]: latencies.many }, 'ms a decision');
  showRatio('against 10 payees', latencies.many, latencies.few, { atMost: 1.3 });

  await drive(many, { connections: 64, requests: size });
  await outboxDrained(large);
  // A new process, so that its peak is the backtest's.
  const policy = large.replica('mandate-policy');
  await policy.stop();
  await policy.start();
  const [alone, beside]: [number[], number[]] = [[], []];
  for (let round = 0; round <= rig.rounds; round++) alone.push(await latencyOf(many));
  let result: Backtest | undefined;
  const backtestMs = elapsedMs(
    async () =>
      (result = await large.admin.must<Backtest>('POST', '/v1/backtests', {
        terms: TERMS,
        mandateId: TERMS.name,
      })),
  );
  for (let round = 0; round < rig.rounds && !result; round++) beside.push(await latencyOf(many));
  const seconds = Math.round((await backtestMs) / 1_000);
  if (result?.changedCount !== 0) throw new Error('A backtest under unchanged terms changed something');
  console.log(`  a backtest of ${result.counts.ALLOW} proposals took ${seconds} s`);
  showSamples({ alone: alone.slice(1), 'beside the backtest': beside }, 'ms a decision');
  showRatio('beside the backtest', beside, alone.slice(1), { atMost: 2 });
  showResult('mandate-policy at its peak', peakMegabytes(policy.pid), { atMost: 300 }, ' MB');
};
