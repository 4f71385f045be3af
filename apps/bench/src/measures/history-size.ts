import { randomInt } from 'node:crypto';
import { until, type Agent, type SeparateOutlay } from '#testing';
import { elapsedMs, interleave, median, showRatio, showResult, showSamples } from '../figures.js';
import { fillerId, fillWithCopies } from '../filler.js';
import { metricOf, peakMegabytes } from '../gauges.js';
import { invoiceNumber, TERMS } from '../load.js';
import { deploy, type Measure } from '../rig.js';

const CALLS_A_ROUND = 60;

interface Stocked {
  readonly outlay: SeparateOutlay;
  readonly agent: Agent;
  readonly payments: number;
  decided: number;
}

function payInvoice(agent: Agent, nth: number): ReturnType<Agent['pay']> {
  const invoice = invoiceNumber(nth);
  return agent.pay('1.00', { invoice, evidence: [{ source: 'mail', text: `${invoice}: 1,00 EUR` }] });
}

async function stock(outlay: SeparateOutlay, payments: number): Promise<Stocked> {
  const agent = await outlay.newAgent({
    ...TERMS,
    limits: [{ rolling: 'PT1H', maxCount: 1_000_000 }],
  });
  const { id } = (await payInvoice(agent, 0)).body;
  await outlay.admin.must('GET', `/v1/trace/${id}`);
  await outlay.admin.must('GET', '/v1/ledger/verify');
  await fillWithCopies(outlay, id, payments);
  await until(
    async () => (await metricOf(outlay.replica('ledger'), 'outlay_ledger_verified_records')) > payments,
    { timeoutMs: 600_000 },
  );
  return { outlay, agent, payments, decided: 0 };
}

const CALLS: Readonly<Record<string, (stocked: Stocked) => Promise<{ status: number }>>> = {
  trace: ({ outlay, payments }) => outlay.admin.get(`/v1/trace/${fillerId(1 + randomInt(payments))}`),
  payment: ({ agent, payments }) => agent.api.get(`/v1/payments/${fillerId(1 + randomInt(payments))}`),
  'first page': ({ agent }) => agent.api.get('/v1/payments'),
  decision: (stocked) => payInvoice(stocked.agent, stocked.payments + ++stocked.decided),
};

export const historySize: Measure = async (rig, atEnd) => {
  const stocked: Stocked[] = [];
  for (const payments of [100_000, 1_000_000]) {
    const outlay = await deploy(rig, atEnd, ['payment-executor', 'reconciliation', 'paypal-simulator']);
    stocked.push(await stock(outlay, Math.round(payments * rig.scale)));
  }
  for (const [name, call] of Object.entries(CALLS)) {
    const latencyAt = (each: Stocked) => async (): Promise<number> => {
      const times: number[] = [];
      const succeed = async (): Promise<void> => {
        const { status } = await call(each);
        if (status >= 202) throw new Error(`A ${name} answered ${status}`);
      };
      while (times.length < CALLS_A_ROUND) times.push(await elapsedMs(succeed));
      return median(times);
    };
    const latencies = await interleave(
      rig.rounds,
      Object.fromEntries(stocked.map((each) => [`${name} at ${each.payments}`, latencyAt(each)])),
    );
    const [small = [], large = []] = Object.values(latencies);
    showSamples(latencies, 'ms');
    showRatio(`${name}, ten times the history`, large, small, { atMost: 1.3 });
  }
  const { pid } = (stocked.at(-1) as Stocked).outlay.replica('ledger');
  showResult('ledger at its peak, having verified them all', peakMegabytes(pid), { atMost: 300 }, ' MB');
};
