import type { Outflow } from '#contracts';
import type { Sql } from '#eventing';

/** What open payments will take from PayPal's balance, and what has gone since a balance was true. What is overdue is for today. */
export function readOutflows(sql: Sql, since: string, exceptRunId = ''): Promise<Outflow[]> {
  return sql.query<Outflow>(
    `SELECT currency, CASE WHEN status IN ('held', 'scheduled') THEN status WHEN status IN ('approved', 'awaiting_payer') THEN 'approved' ELSE 'sent' END AS kind,
       (greatest(pay_at, now()) AT TIME ZONE 'UTC')::date::text AS day,
       count(*)::int, sum(cents)::text AS cents, sum(fee_cents)::text AS "feeCents"
     FROM payments
     WHERE (status IN ('held', 'scheduled', 'approved', 'awaiting_payer', 'unknown') OR sent_at >= $1 AND status || '' IN ('pending', 'paid'))
       AND run_id IS DISTINCT FROM $2
     GROUP BY 1, 2, 3 ORDER BY 3`,
    [since, exceptRunId],
  );
}
