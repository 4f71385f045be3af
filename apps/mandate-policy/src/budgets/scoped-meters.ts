import { columnsOf, type Sql } from '#eventing';
import { counted, type Meter, type ScopedWindow, type Usage } from '#mandate-rules';
import { idFloor } from '../ids.js';
import { withMissed, type MisdatedPayments } from './misdated-payments.js';
import { COUNTED_STATUSES, type PaymentRow } from './payment-row.js';
import { sumUnattended } from './unattended.js';

/** One payee's or capture's payments in one budget and span. */
export interface ScopedMeter extends ScopedWindow {
  readonly budgetId: string;
}

interface Entry {
  readonly of: ScopedMeter;
  meter: Meter;
}

const keyOf = ({ budgetId, key, payee, recipient }: ScopedMeter): string =>
  JSON.stringify([budgetId, key, payee, recipient]);

/** Totals for tiers, and for limits with `per`. There may be one for each of 100,000 payees, so they are summed from an index. */
export class ScopedMeters {
  private readonly entries = new Map<string, Entry>();
  /** By payee id, and by recipient. */
  private readonly byScope = new Map<string, Entry[]>();

  static async read(
    sql: Sql,
    wanted: readonly ScopedMeter[],
    misdated: MisdatedPayments,
  ): Promise<ScopedMeters> {
    const read = new ScopedMeters();
    const distinct = [...new Map(wanted.map((each) => [keyOf(each), each])).values()];
    const unattended = distinct.filter(({ measure }) => measure === 'unattended');
    const others = distinct.filter(({ measure }) => measure !== 'unattended');
    const [sums, meters, missed] = await Promise.all([
      sumUnattended(sql, unattended),
      sum(sql, others),
      misdated.missedBy(sql, distinct),
    ]);
    unattended.forEach((each, at) =>
      read.add(each, { startMs: each.startMs, cents: sums[at] as bigint, count: 0, oldestMs: undefined }),
    );
    others.forEach((each, at) => read.add(each, meters[at] as Meter));
    missed.forEach((more, at) => {
      const entry = read.entries.get(keyOf(distinct[at] as ScopedMeter)) as Entry;
      entry.meter = withMissed(entry.meter, more);
    });
    return read;
  }

  private add(of: ScopedMeter, meter: Meter): void {
    const entry = { of, meter };
    this.entries.set(keyOf(of), entry);
    for (const scope of [of.payee, of.recipient].filter((each) => each !== undefined)) {
      if (!this.byScope.has(scope)) this.byScope.set(scope, []);
      this.byScope.get(scope)?.push(entry);
    }
  }

  /** The usage with those of the wanted meters that are this budget's, beside its own. */
  beside(usage: Usage, budgetId: string, wanted: readonly ScopedMeter[]): Usage {
    const own = wanted.filter((each) => each.budgetId === budgetId);
    if (own.length === 0) return usage;
    const meters = own.map((each) => [each.key, (this.entries.get(keyOf(each)) as Entry).meter] as const);
    return { ...usage, meters: { ...usage.meters, ...Object.fromEntries(meters) } };
  }

  count(payment: PaymentRow, sign: 1 | -1): void {
    if (this.entries.size === 0) return;
    const { payee, recipient, budget_ids: budgetIds, verdict } = payment;
    for (const entry of new Set([payee, recipient].flatMap((scope) => this.byScope.get(scope ?? '') ?? []))) {
      const { of } = entry;
      const isInScope = of.payee === payee || of.recipient === recipient;
      if (
        !isInScope ||
        !budgetIds.includes(of.budgetId) ||
        (of.measure === 'unattended' && verdict !== 'ALLOW')
      )
        continue;
      const cents = BigInt(payment.cents) + (of.measure === 'cost' ? BigInt(payment.fee_cents) : 0n);
      entry.meter = counted(entry.meter, cents, Date.parse(payment.decided_at), sign);
    }
  }
}

async function sum(sql: Sql, wanted: readonly ScopedMeter[]): Promise<Meter[]> {
  if (wanted.length === 0) return [];
  const columns = 'cents, fee_cents, decided_at, status, budget_ids';
  const rows = await sql.query<{ cents: string; count: number; oldest: Date | null }>(
    `SELECT used.* FROM unnest($1::text[], $2::text[], $3::text[], $4::text[], $5::boolean[])
       WITH ORDINALITY AS wanted (budget_id, payee, recipient, low, has_fees, nth),
     LATERAL (
       SELECT coalesce(sum(cents + CASE WHEN has_fees THEN fee_cents ELSE 0 END), 0)::text AS cents, count(*)::int, min(decided_at) AS oldest
       FROM (
         SELECT ${columns} FROM payments WHERE payee = wanted.payee AND id >= wanted.low AND verdict <> 'DENY'
         UNION ALL
         SELECT ${columns} FROM payments WHERE recipient = wanted.recipient AND id >= wanted.low AND payee IS DISTINCT FROM wanted.payee
       ) AS scoped WHERE status || '' IN ${COUNTED_STATUSES} AND wanted.budget_id = ANY(budget_ids)
     ) AS used ORDER BY nth`,
    columnsOf(
      wanted,
      ({ budgetId }) => budgetId,
      ({ payee }) => payee,
      ({ recipient }) => recipient,
      ({ startMs }) => idFloor('pay', startMs),
      ({ measure }) => measure === 'cost',
    ),
  );
  return rows.map(({ cents, count, oldest }, at) => ({
    startMs: (wanted[at] as ScopedMeter).startMs,
    cents: BigInt(cents),
    count,
    oldestMs: oldest?.getTime(),
  }));
}
