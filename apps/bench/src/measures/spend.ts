import type { Spend } from '#contracts';
import { elapsedMs, interleave, showRatio, showSamples } from '../figures.js';
import { TERMS } from '../load.js';
import { deploy, type Measure } from '../rig.js';

const SIZES = [10_000, 1_000_000];
const DAY_MS = 86_400_000;

/** Copies of one paid payment over the last year, by 20 agents to 200 payees in three currencies. */
const FILL = `
  INSERT INTO mandate_policy.payments
  SELECT copy.* FROM generate_series($2::int + 1, $3) AS nth, mandate_policy.payments AS original,
    LATERAL (SELECT now() - (nth * 7919::bigint % 365) * interval '1 day' AS at) AS day,
    LATERAL jsonb_populate_record(original, jsonb_build_object(
      'id', 'pay-' || lpad(nth::text, 26, '0'), 'idempotency_key', md5(nth::text), 'decided_at', at, 'approved_at', at, 'sent_at', at,
      'agent', 'agent-' || nth % 20, 'payee', 'payee-' || nth / 20 % 200, 'currency', (ARRAY['EUR', 'USD', 'GBP'])[1 + nth % 20 % 3],
      'cents', 100 + nth % 9973)) AS copy
  WHERE original.id = $1`;

const PLAIN = `
  SELECT agent, payee, date_trunc('month', sent_at AT TIME ZONE 'Europe/Berlin'), currency, count(*), sum(cents), sum(fee_cents)
  FROM mandate_policy.payments WHERE status = 'paid' AND sent_at >= $1 GROUP BY 1, 2, 3, 4`;

/** A year by agent, payee and month, beside the plain statement that a person would write for it. */
export const spend: Measure = async (rig, atEnd) => {
  const outlay = await deploy(rig, atEnd, ['ledger', 'reconciliation']);
  const { id } = (await (await outlay.newAgent(TERMS)).pay('1.00', {}, { wait: 60 })).body;
  const from = new Date(Date.now() - 366 * DAY_MS).toISOString();
  for (const currency of ['USD', 'GBP']) {
    await outlay.newAgent({ currency });
    const rates = Array.from({ length: 367 }, (_unused, nth) => ({
      from: 'EUR',
      to: currency,
      rate: `1.${1_000 + nth}`,
      day: new Date(Date.now() - nth * DAY_MS).toISOString().slice(0, 10),
    }));
    await outlay.admin.must('POST', '/v1/rates', { rates });
  }
  let filled = 0;
  for (const size of SIZES.map((each) => Math.ceil(each * rig.scale))) {
    await outlay.sql(FILL, [id, filled, (filled = size)]);
    await outlay.sql('VACUUM (ANALYZE) mandate_policy.payments');
    const report = (more: object) => (): Promise<number> =>
      elapsedMs(async () => {
        const query = new URLSearchParams({
          by: 'agent,payee,month',
          from,
          timeZone: 'Europe/Berlin',
          ...more,
        });
        const response = await fetch(`${outlay.access.url}/v1/spend?${query.toString()}`, {
          headers: { authorization: `Bearer ${outlay.access.adminKey}` },
        });
        const text = await response.text();
        const isWhole =
          'format' in more ||
          (JSON.parse(text) as Spend).items.reduce((sum, { count }) => sum + count, 0) === size + 1;
        if (!response.ok || !isWhole) throw new Error(`The report is not whole: ${text.slice(0, 300)}`);
      });
    const times = await interleave(rig.rounds, {
      'GROUP BY': () => elapsedMs(() => outlay.sql(PLAIN, [from])),
      report: report({}),
      'in one currency': report({ currency: 'EUR' }),
      'as CSV': report({ format: 'csv' }),
      'with what is unusual': report({ unusual: 'true' }),
    });
    console.log(`  ${size} payments`);
    showSamples(times, 'ms');
    for (const name of ['report', 'in one currency'] as const)
      showRatio(`${name} against GROUP BY`, times[name], times['GROUP BY'], { atMost: 2 });
  }
};
