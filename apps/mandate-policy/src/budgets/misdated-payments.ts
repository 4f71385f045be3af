import { columnsOf, type Sql } from '#eventing';
import type { Meter, ScopedWindow, Usage } from '#spending';
import type { MeteredBudget } from './meters.js';
import { COUNTED_STATUSES } from './payment-row.js';

type Wanted = Partial<ScopedWindow> & { readonly budgetId: string; readonly startMs: number };
type Missed = Pick<Meter, 'cents' | 'count'>;

export const ANY_MISDATED = 'EXISTS (SELECT FROM misdated_payments)';

/** Less than this is the time between two readings of clocks that agree. */
const NOTICEABLE_MS = 1_000;

export const withMissed = (meter: Meter, { cents, count }: Missed): Meter => ({
  ...meter,
  cents: meter.cents + cents,
  count: meter.count + count,
});

/**
 * Finds the payments of earlier releases that were decided later than they say. An approval's deadline is the database's
 * time plus `approvalSeconds`, which no event states and the migration cannot know. It has work only once.
 */
export async function findMisdated(sql: Sql, approvalSeconds: number): Promise<void> {
  if ((await sql.query('SELECT FROM dating_clues LIMIT 1')).length === 0) return;
  await sql.query(
    `WITH clues AS (
       DELETE FROM dating_clues RETURNING id, stated_ms,
         least(greatest(preceded_ms, deadline_ms - $1::bigint), (1000 * extract(epoch FROM now()))::bigint) AS true_ms
     )
     INSERT INTO misdated_payments (id, span) SELECT id, int8range(stated_ms, true_ms, '(]') FROM clues
     WHERE true_ms > stated_ms + ${NOTICEABLE_MS}`,
    [approvalSeconds * 1_000],
  );
}

/**
 * Releases 1 and 2 dated a payment by a replica's clock. If that was slow, a window that begins between the stated time and
 * the true one misses the payment, and this adds it. A fast clock needs nothing: its payments only count for longer.
 */
export class MisdatedPayments {
  private readonly byBudget = new Map<string, Map<string, Missed>>();

  /** Most deployments have none, and are spared the statement. */
  constructor(private readonly areAny: boolean) {}

  /** For `addTo`. */
  async read(sql: Sql, owners: readonly MeteredBudget[]): Promise<void> {
    const wanted = owners.flatMap(({ budgetId, windows }) => windows.map((each) => ({ ...each, budgetId })));
    const missed = await this.missedBy(sql, wanted);
    for (const [at, { budgetId, key }] of wanted.slice(0, missed.length).entries())
      this.byBudget.set(
        budgetId,
        (this.byBudget.get(budgetId) ?? new Map<string, Missed>()).set(key, missed[at] as Missed),
      );
  }

  addTo(usage: Usage, budgetId: string): Usage {
    const missed = this.byBudget.get(budgetId);
    if (!missed) return usage;
    const meters = Object.entries(usage.meters).map(([key, meter]) => {
      const more = missed.get(key);
      return [key, more ? withMissed(meter, more) : meter] as const;
    });
    return { ...usage, meters: Object.fromEntries(meters) };
  }

  /** One for each window, or none at all. */
  async missedBy(sql: Sql, wanted: readonly Wanted[]): Promise<Missed[]> {
    if (!this.areAny || wanted.length === 0) return [];
    const rows = await sql.query<{ cents: string; count: number }>(
      `SELECT missed.* FROM unnest($1::text[], $2::bigint[], $3::text[], $4::text[], $5::text[])
         WITH ORDINALITY AS wanted (budget_id, start_ms, payee, recipient, measure, nth),
       LATERAL (
         SELECT coalesce(sum(cents + CASE measure WHEN 'cost' THEN fee_cents ELSE 0 END), 0)::text AS cents, count(*)::int
         FROM misdated_payments AS misdated, LATERAL (SELECT * FROM payments WHERE id = misdated.id OFFSET 0) AS payment
         WHERE span @> start_ms AND budget_id = ANY(budget_ids) AND status IN ${COUNTED_STATUSES}
           AND (measure <> 'unattended' OR verdict = 'ALLOW')
           AND (coalesce(wanted.payee, wanted.recipient) IS NULL OR payment.payee = wanted.payee OR payment.recipient = wanted.recipient)
       ) AS missed ORDER BY nth`,
      columnsOf(
        wanted,
        ({ budgetId }) => budgetId,
        ({ startMs }) => startMs,
        ({ payee }) => payee,
        ({ recipient }) => recipient,
        ({ measure }) => measure ?? 'cost',
      ),
    );
    return rows.map(({ cents, count }) => ({ cents: BigInt(cents), count }));
  }
}
