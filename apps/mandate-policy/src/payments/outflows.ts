import { DateTime } from 'luxon';
import type { Outflow } from '#contracts';
import type { Sql } from '#eventing';

/** What open payments will take from PayPal's balance, and what has gone since a balance was true. What is overdue is for now. */
export async function readOutflows(sql: Sql, since: string, exceptRunId = ''): Promise<Outflow[]> {
  // Every zone's day begins at a quarter of an hour.
  const rows = await sql.query<Omit<Outflow, 'day' | 'atMs'> & { at: Date; zone: string | null }>(
    `SELECT currency, kind, at, (SELECT terms ->> 'timeZone' FROM mandates WHERE id = version_id) AS zone, count, cents, "feeCents" FROM (
       SELECT currency, CASE WHEN status IN ('held', 'scheduled') THEN status WHEN status IN ('approved', 'awaiting_payer') THEN 'approved' ELSE 'sent' END AS kind,
         to_timestamp(floor(extract(epoch FROM greatest(pay_at, now())) / 900) * 900) AS at, version_id,
         count(*)::int, sum(cents)::text AS cents, sum(fee_cents)::text AS "feeCents"
       FROM payments
       WHERE (status IN ('held', 'scheduled', 'approved', 'awaiting_payer', 'unknown') OR sent_at >= $1 AND status || '' IN ('pending', 'paid'))
         AND run_id IS DISTINCT FROM $2
       GROUP BY 1, 2, 3, 4
     ) AS sums ORDER BY at`,
    [since, exceptRunId],
  );
  return rows.map(({ at, zone, ...sums }) => ({
    ...sums,
    atMs: at.getTime(),
    day: DateTime.fromJSDate(at, { zone: zone ?? 'UTC' }).toISODate() ?? '',
  }));
}
