import { fileURLToPath } from 'node:url';
import { Child, type Agent } from '#testing';
import { elapsedMs, interleave, median, showRatio, showResult, showSamples } from '../figures.js';
import { peakMegabytes } from '../gauges.js';
import { deploy, outboxDrained, type Measure } from '../rig.js';

const FLOODS = ['checks', 'evidence', 'webhooks'] as const;
const FLOOD_PROGRAM = fileURLToPath(new URL('../floods.js', import.meta.url));
const SAMPLE_MS = 4_000;
const LONGEST_FLOOD_SECONDS = 120;

/** The median time of one payment after another: to its decision, and until it is paid. */
async function timePayments(agent: Agent): Promise<{ decisionMs: number; paymentMs: number }> {
  const [decisions, payments]: [number[], number[]] = [[], []];
  for (const end = performance.now() + SAMPLE_MS; performance.now() < end;) {
    const paymentMs = await elapsedMs(async () => {
      const startedAt = performance.now();
      const { id } = (await agent.pay('1.00')).body;
      decisions.push(performance.now() - startedAt);
      const { status } = await agent.api.must<{ status: string }>('GET', `/v1/payments/${id}?wait=60`);
      if (status !== 'paid') throw new Error(`The bystander's payment is ${status}`);
    });
    payments.push(paymentMs);
  }
  return { decisionMs: median(decisions), paymentMs: median(payments) };
}

/** A bystander's payments beside each flood, with the product's own limits. Every flood comes from a new, revoked agent. */
export const noisyCaller: Measure = async (rig, atEnd) => {
  const outlay = await deploy(rig, atEnd, [], { settings: { OUTLAY_RATE_PER_SECOND: undefined } });
  const bystander = await outlay.newAgent({ maxTotal: '1000000.00' });
  const paymentsMs: Record<string, number[]> = {};

  const timeAs = async (name: string): Promise<number> => {
    const { decisionMs, paymentMs } = await timePayments(bystander);
    (paymentsMs[name] ??= []).push(paymentMs);
    return decisionMs;
  };
  const timeDuring = async (flood: string): Promise<number> => {
    const { api, mandate } = await outlay.newAgent();
    await outlay.admin.must('POST', `/v1/mandates/${mandate.id}/revoke`);
    const noise: Child = new Child(
      process.execPath,
      [FLOOD_PROGRAM, '--flood', flood, '--url', api.url, '--seconds', String(LONGEST_FLOOD_SECONDS)],
      { env: { OUTLAY_KEY: api.key, OUTLAY_MANDATE: mandate.id } },
      () => noise.output.includes('flooding'),
    );
    await noise.start();
    return timeAs(flood).finally(() => noise.kill().then(() => outboxDrained(outlay)));
  };

  const decisionsMs = await interleave<string>(rig.rounds, {
    quiet: () => timeAs('quiet'),
    ...Object.fromEntries(FLOODS.map((flood) => [flood, () => timeDuring(flood)])),
  });
  for (const values of Object.values(paymentsMs)) values.shift();
  for (const [what, samples] of Object.entries({ decision: decisionsMs, payment: paymentsMs })) {
    showSamples(samples, `ms a ${what}`);
    for (const flood of FLOODS)
      showRatio(`a ${what} during ${flood}`, samples[flood] ?? [], samples.quiet ?? [], { atMost: 5 });
  }
  showResult('the gateway at its peak', peakMegabytes(outlay.replica('gateway').pid), { atMost: 768 }, ' MB');
};
