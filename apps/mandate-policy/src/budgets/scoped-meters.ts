import type { Limit } from '#contracts';
import { columnsOf, type Sql } from '#eventing';
import {
  counted,
  scopeOf,
  windowOf,
  type Limited,
  type Meter,
  type Scopes,
  type Usage,
} from '#mandate-rules';
import { idFloor } from '../ids.js';
import { COUNTED_STATUSES, type PaymentRow } from './payment-row.js';

type Per = NonNullable<Limit['per']>;

/** One payee's or capture's payments in one budget and span. */
export interface ScopedMeter {
  readonly budgetId: string;
  readonly per: Per;
  readonly scope: string;
  readonly windowKey: string;
  readonly startMs: number;
}

const COLUMN_OF = { payee: 'payee', capture: 'capture_id' } as const;
const groupOf = (budgetId: string, per: Per, scope: string | null): string =>
  JSON.stringify([budgetId, per, scope]);

export function scopedMetersOf(
  budgetId: string,
  { limits = [], timeZone }: Limited,
  scopes: Scopes,
  nowMs: number,
): ScopedMeter[] {
  return limits.flatMap((limit) => {
    const { per } = limit;
    const scope = per && scopeOf(per, scopes);
    if (!per || scope === undefined) return [];
    const { key, startMs } = windowOf(limit, timeZone, nowMs);
    return [{ budgetId, per, scope, windowKey: key, startMs }];
  });
}

/** Totals for limits with `per`. There may be one for each of 100,000 payees, so they are summed from an index and not stored. */
export class ScopedMeters {
  private readonly groups = new Map<string, Record<string, Meter>>();

  static async read(sql: Sql, wanted: readonly ScopedMeter[]): Promise<ScopedMeters> {
    const meters = new ScopedMeters();
    const distinct = [...new Map(wanted.map((each) => [JSON.stringify(each), each])).values()];
    await Promise.all(
      (['payee', 'capture'] as const).map((per) =>
        meters.sum(
          sql,
          per,
          distinct.filter((each) => each.per === per),
        ),
      ),
    );
    return meters;
  }

  private async sum(sql: Sql, per: Per, wanted: readonly ScopedMeter[]): Promise<void> {
    if (wanted.length === 0) return;
    const rows = await sql.query<{ cents: string; count: number; oldest: Date | null }>(
      `SELECT used.* FROM unnest($1::text[], $2::text[], $3::text[]) WITH ORDINALITY AS wanted (budget_id, scope, low, nth),
       LATERAL (
         SELECT coalesce(sum(cents), 0)::text AS cents, count(*)::int, min(decided_at) AS oldest FROM payments
         WHERE ${COLUMN_OF[per]} = wanted.scope AND id >= wanted.low AND verdict <> 'DENY'
           AND status || '' IN ${COUNTED_STATUSES} AND wanted.budget_id = ANY(budget_ids)
       ) AS used ORDER BY nth`,
      columnsOf(
        wanted,
        ({ budgetId }) => budgetId,
        ({ scope }) => scope,
        ({ startMs }) => idFloor('pay', startMs),
      ),
    );
    wanted.forEach(({ budgetId, scope, windowKey, startMs }, index) => {
      const { cents, count, oldest } = rows[index] as (typeof rows)[number];
      const group = groupOf(budgetId, per, scope);
      const meter = { startMs, cents: BigInt(cents), count, oldestMs: oldest?.getTime() };
      this.groups.set(group, { ...this.groups.get(group), [windowKey]: meter });
    });
  }

  /** The usage with the meters of this payee and capture beside its own. */
  beside(usage: Usage, budgetId: string, { payee, captureId }: Scopes): Usage {
    if (this.groups.size === 0) return usage;
    const meters = {
      ...usage.meters,
      ...this.groups.get(groupOf(budgetId, 'payee', payee ?? null)),
      ...this.groups.get(groupOf(budgetId, 'capture', captureId ?? null)),
    };
    return { ...usage, meters };
  }

  count(payment: PaymentRow, sign: 1 | -1): void {
    if (this.groups.size === 0) return;
    const decidedAtMs = Date.parse(payment.decided_at);
    for (const budgetId of payment.budget_ids) {
      for (const per of ['payee', 'capture'] as const) {
        const meters = this.groups.get(groupOf(budgetId, per, payment[COLUMN_OF[per]])) ?? {};
        for (const [key, meter] of Object.entries(meters))
          if (decidedAtMs >= meter.startMs)
            meters[key] = counted(meter, { cents: BigInt(payment.cents), decidedAtMs }, sign);
      }
    }
  }
}
