import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { SERVICES, type Run } from '#contracts';
import { until, type Agent, type SeparateOutlay, type Transfer } from '#testing';
import { elapsedMs, median, showRatio, showResult, showSamples } from '../figures.js';
import { peakMegabytes } from '../gauges.js';
import { drive, invoiceNumber } from '../load.js';
import { deploy, numberFrom, outboxDrained, type Measure } from '../rig.js';
import { DOWNSTREAM } from './decisions.js';
import { supplied } from './directory.js';
import { isEverythingChained } from './whole-system.js';
import { paymentMs, PAYPAL } from './payouts.js';

const ITEMS = 50_000;
const TERMS = { approvalAbove: '500.00' };

/** Repeats a timing while the work lasts, with a pause, so that it is a bystander's and no second load. */
async function beside(work: Promise<unknown>, time: () => Promise<number>): Promise<number[]> {
  let isOver = false;
  const ending = work.finally(() => (isOver = true));
  const samples: number[] = [];
  for (; !isOver; await sleep(200)) samples.push(await time());
  await ending;
  return samples;
}

/** Another agent, under the same shared budget. */
const bystander = (outlay: SeparateOutlay): Promise<Agent> =>
  outlay.newAgent({ maxTotal: '10000.00', budgets: ['all'] });

/** One run to as many payees of the directory, from its upload to its last booking, under PayPal's limit. */
export const runs: Measure = async (rig, atEnd) => {
  const size = Math.ceil(ITEMS * rig.scale);
  const apart = await deploy(rig, atEnd, DOWNSTREAM);
  const singles = await supplied(apart, 1_000, TERMS);
  await drive(singles, { connections: 64, requests: 2_000 });
  const singlesMs = await elapsedMs(() =>
    drive(singles, { connections: 64, requests: size }).then(() => outboxDrained(apart)),
  );
  await Promise.all(apart.replicas.map((replica) => replica.kill()));

  const outlay = await deploy(rig, atEnd);
  await outlay.simulator.must('POST', '/_sim/settings', PAYPAL);
  const api = outlay.admin.withKey((await supplied(outlay, size, TERMS)).key ?? '');
  const other = await bystander(outlay);
  const decisionMs = (): Promise<number> => elapsedMs(() => other.pay('1.00'));
  const isChained = (): Promise<boolean> => isEverythingChained(outlay);
  await until(isChained, { timeoutMs: 600_000 });
  const policy = outlay.replica('mandate-policy');
  // A new process, so that its peak is the run's.
  await policy.stop();
  await policy.start();
  for (let nth = 0; nth < 200; nth++) await decisionMs();
  await paymentMs(other);
  const paymentsAlone = await beside(sleep(6_000), () => paymentMs(other));
  // As for the single approvals.
  const rest = DOWNSTREAM.map((part) => outlay.replica(part));
  for (const replica of rest) replica.signal('SIGSTOP');
  const decisionsAlone = await beside(sleep(4_000), decisionMs);

  const items = Array.from({ length: size }, (_, nth) => ({
    payee: `payee-${nth}`,
    amount: `${10 + (nth % 30)}.50`,
    invoice: invoiceNumber(nth + 1),
    metadata: { course: `C-${nth % 700}` },
  }));
  const body = {
    mandateId: 'suppliers',
    name: 'March',
    currency: 'EUR',
    audience: 'office',
    intent: 'purchase',
    items,
  };
  let run: Run | undefined;
  const ready = elapsedMs(async () => {
    run = (await api.post<Run>('/v1/runs', body, { 'idempotency-key': randomUUID() })).body;
    await outboxDrained(outlay);
  });
  const whileDeciding = await beside(ready, decisionMs);
  for (const replica of rest) replica.signal('SIGCONT');
  if (run?.status !== 'held' || run.count !== size)
    throw new Error(`The run is not held whole: ${JSON.stringify(run).slice(0, 500)}`);
  const path = `/v1/runs/${run.id}`;
  const readyPeak = peakMegabytes(policy.pid);
  await until(isChained, { timeoutMs: 600_000 });
  const reviewMs = await elapsedMs(() => outlay.admin.must('GET', path));
  showSamples(
    {
      [`${size} single approvals`]: [singlesMs],
      'the run, from its upload to held': [await ready],
      'its review': [reviewMs],
    },
    'ms',
  );
  showResult('ready for review, against the single approvals', ((await ready) + reviewMs) / singlesMs, {
    atMost: 2,
  });
  showResult(
    'mandate-policy at its peak by then',
    Math.max(readyPeak, peakMegabytes(policy.pid)),
    { atMost: 300 },
    ' MB',
  );

  const paid = elapsedMs(async () => {
    await outlay.admin.must('POST', `${path}/approve`, { confirmShortfall: true });
    while (
      (await numberFrom(outlay, `SELECT count(*) FROM mandate_policy.runs WHERE status = 'scheduled'`)) > 0
    )
      await sleep(250);
  });
  const [whilePaying, payments] = await Promise.all([
    beside(paid, () => decisionMs().then((ms) => sleep(1_000, ms))),
    beside(paid, () => paymentMs(other)),
  ]);
  const rate = (1_000 * size) / (await paid);
  const transfers = await outlay.simulator.must<Transfer[]>('GET', '/_sim/transfers');
  const receivers = transfers
    .map(({ receiver }) => receiver)
    .filter((receiver) => receiver !== other.receiver);
  showSamples({ 'items, from the approval to the last booking': [rate] }, 'a second');
  showResult('payees not paid exactly once', receivers.length + size - 2 * new Set(receivers).size, {
    atMost: 0,
  });
  showResult('against one payout a call', rate / (PAYPAL.payoutPostsPerMinute / 60), { atLeast: 100 });
  showSamples(
    {
      "another agent's decision, alone": decisionsAlone,
      'while the run is decided': whileDeciding,
      'while it is paid': whilePaying,
      "another agent's payment, alone": paymentsAlone,
      'while the run is paid': payments,
    },
    'ms',
  );
  showResult(
    'its decision, against its time alone',
    Math.max(median(whileDeciding), median(whilePaying)) / median(decisionsAlone),
    { atMost: 3 },
  );
  showRatio('its payment, against its time alone', payments, paymentsAlone, { atMost: 3 });
  showSamples({ 'the results as CSV': [await elapsedMs(() => api.must('GET', `${path}/results`))] }, 'ms');
  for (const service of SERVICES)
    showResult(`${service} at its peak`, peakMegabytes(outlay.replica(service).pid), { atMost: 300 }, ' MB');
};
