import { createWriteStream } from 'node:fs';
import { devNull } from 'node:os';
import { pipeline } from 'node:stream/promises';
import { request } from 'undici';
import { elapsedMs, showResult, showSamples } from '../figures.js';
import { peakMegabytes } from '../gauges.js';
import { deploy, type Measure } from '../rig.js';

/** Sales, and in one row of ten a matched payment with metadata. They are written straight into the tables. */
const fill = (rows: number): string => `
  SET search_path = reconciliation;
  CREATE TEMP TABLE made AS SELECT n, n % 10 = 0 AS is_ours, 'TX' || lpad(n::text, 15, '0') AS transaction_id,
    'pay-' || lpad(n::text, 26, '0') AS id, 1 + n % 20000 / 100.0 AS size,
    date_trunc('second', timestamptz '2025-01-01Z' + n * interval '30 days' / ${rows}) AS at
  FROM generate_series(1, ${rows}) AS n;
  INSERT INTO book_rows (load_id, at, transaction_id, kind, state, amount, currency, accounts, description, fee, fee_currency)
  SELECT 0, at, transaction_id, 'payment', 'done', round(CASE WHEN is_ours THEN -size ELSE size END, 2), 'EUR',
    'customer' || n % 5000 || '@example.com', 'T0006', round(-size / 50, 2), 'EUR' FROM made;
  INSERT INTO payments (id, decision, decided_at, agent, mandate_id, amount, currency, rail, payee_id, payee_name, outcome, paid_at,
    transfer_id, invoice, audience, intent, metadata)
  SELECT id, 'approved', at, 'buyer', 'man-' || repeat('0', 40), round(size, 2), 'EUR', 'payout', 'shop', 'A shop', 'paid', at,
    transaction_id, 'INV-' || n, 'office', 'purchase', jsonb_build_object('costCode', (n % 97)::text) FROM made WHERE is_ours;
  INSERT INTO matches (payment_id, transaction_id, is_in_books) SELECT id, transaction_id, true FROM made WHERE is_ours;
  ANALYZE book_rows, payments, matches;`;

/** Each format once, beside a plain read of the same rows. */
export const journal: Measure = async (rig, atEnd) => {
  const rows = Math.round(1_000_000 * rig.scale);
  const outlay = await deploy(rig, atEnd, ['ledger', 'payment-executor']);
  await outlay.sql(fill(rows));
  const { url, adminKey } = outlay.access;
  const download = async (format: string): Promise<void> => {
    const { statusCode, body } = await request(
      `${url}/v1/reconciliation/journal?from=2025-01-01&to=2025-01-31&format=${format}`,
      {
        headers: { authorization: `Bearer ${adminKey}` },
        headersTimeout: 0,
      },
    );
    if (statusCode !== 200) throw new Error(`The journal was refused: ${await body.text()}`);
    await pipeline(body, createWriteStream(devNull));
  };
  const ms: Record<string, number[]> = {
    'a plain SELECT': [
      await elapsedMs(() => outlay.sql('SELECT * FROM reconciliation.book_rows ORDER BY at')),
    ],
  };
  for (const format of ['csv', 'xlsx', 'json']) ms[format] = [await elapsedMs(() => download(format))];
  showSamples(ms, `ms for ${rows} rows`);
  for (const part of ['reconciliation', 'gateway'] as const)
    showResult(`${part} at its peak`, peakMegabytes(outlay.replica(part).pid), { atMost: 300 }, ' MB');
};
