import { setTimeout as sleep } from 'node:timers/promises';
import { SERVICES } from '#contracts';
import { until, type Agent, type Transfer } from '#testing';
import { elapsedMs, median, showRatio, showResult, showSamples } from '../figures.js';
import { peakMegabytes } from '../gauges.js';
import { agentTarget, drive } from '../load.js';
import { deploy, numberFrom, type Measure } from '../rig.js';

const PAYOUTS = 10_000;
export const PAYPAL = { payoutPostsPerMinute: 400, latencyMs: 1_000 };
const LONE_PAYMENTS = 3;

export function paymentMs(agent: Agent, changes: object = {}): Promise<number> {
  return elapsedMs(async () => {
    const { body } = await agent.pay('1.00', changes, { wait: 60 });
    let { status } = body;
    while (status !== 'paid')
      ({ status } = await agent.api.must<typeof body>('GET', `/v1/payments/${body.id}?wait=60`));
  });
}

/** One agent's backlog under PayPal's limit, beside the one-payout-a-call ceiling and another agent's payments. */
export const payouts: Measure = async (rig, atEnd) => {
  const outlay = await deploy(rig, atEnd);
  await outlay.simulator.must('POST', '/_sim/settings', PAYPAL);
  const [target, other] = [await agentTarget(outlay, 1), await outlay.newAgent({ maxTotal: '10000.00' })];
  const count = Math.ceil(PAYOUTS * rig.scale);
  const payOther = (): Promise<number> => paymentMs(other);
  const ofBacklog = (condition: string): Promise<number> =>
    numberFrom(
      outlay,
      `SELECT count(*) FROM mandate_policy.payments WHERE agent <> '${other.mandate.agent}' AND ${condition}`,
    );

  await payOther();
  const times = {
    'another agent, alone': [] as number[],
    'another agent, during the backlog': [] as number[],
  };
  while (times['another agent, alone'].length < LONE_PAYMENTS)
    times['another agent, alone'].push(await payOther());
  const rates: number[] = [];
  while (rates.length < Math.min(rig.rounds, 3)) {
    let isOver = false;
    const backlog = elapsedMs(async () => {
      await drive(target, { connections: 64, requests: count });
      while ((await ofBacklog(`status IN ('approved', 'pending', 'unknown')`)) > 0) await sleep(250);
    }).finally(() => (isOver = true));
    while (!isOver) times['another agent, during the backlog'].push(await payOther());
    rates.push((1_000 * count) / (await backlog));
    await until(async () => (await numberFrom(outlay, 'SELECT count(*) FROM reconciliation.outbox')) === 0);
  }

  const transfers = await outlay.simulator.must<Transfer[]>('GET', '/_sim/transfers');
  const sent = transfers.filter(({ receiver }) => receiver !== other.receiver).length;
  showSamples({ 'payouts, from the first proposal to the last booking': rates }, 'a second');
  showResult('not paid', await ofBacklog(`status <> 'paid'`), { atMost: 0 });
  showResult('transfers more or fewer than payouts', Math.abs(sent - rates.length * count), { atMost: 0 });
  showResult('against one payout a call', median(rates) / (PAYPAL.payoutPostsPerMinute / 60), {
    atLeast: 15,
  });
  showSamples(times, 'ms');
  showRatio(
    'against its time alone',
    times['another agent, during the backlog'],
    times['another agent, alone'],
    { atMost: 3 },
  );
  for (const service of SERVICES)
    showResult(`${service} at its peak`, peakMegabytes(outlay.replica(service).pid), { atMost: 300 }, ' MB');
};
