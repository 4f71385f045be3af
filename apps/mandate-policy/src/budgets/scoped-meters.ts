import { columnsOf, type Sql } from '#eventing';
import { counted, type Meter, type ScopedWindow, type Usage } from '#spending';
import { idFloor } from '../ids.js';
import { withMissed, type MisdatedPayments } from './misdated-payments.js';
import { COUNTED_STATUSES, underRoot, type PaymentRow } from './payment-row.js';
import { sumShared } from './shared-totals.js';
import { sumUnattended } from './unattended.js';

/** One payee's or capture's payments in one budget and span. */
export interface ScopedMeter extends ScopedWindow {
  readonly budgetId: string;
  /** The budgets from the root's down to this one. Empty for a shared budget. */
  readonly path: readonly string[];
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
  private readonly asked = new Set<string>();
  /** By payee id, and by recipient. */
  private readonly byScope = new Map<string, Entry[]>();

  constructor(private readonly misdated: MisdatedPayments) {}

  /** Reads those that it lacks. Its statements are sent before the first `await`. */
  async read(sql: Sql, wanted: readonly ScopedMeter[]): Promise<void> {
    const lacking = new Map(wanted.map((each) => [keyOf(each), each]));
    for (const key of this.asked) lacking.delete(key);
    for (const key of lacking.keys()) this.asked.add(key);
    await Promise.all(
      Object.entries(SUMS).map(async ([kind, sum]) => {
        const some = [...lacking.values()].filter((each) => kindOf(each) === kind);
        const [meters, missed] = await Promise.all([sum(sql, some), this.misdated.missedBy(sql, some)]);
        for (const [at, each] of some.entries()) {
          const [meter, more] = [meters[at] as Meter, missed[at]];
          this.add(each, more ? withMissed(meter, more) : meter);
        }
      }),
    );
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

const COLUMNS = 'cents, fee_cents, decided_at, status, budget_ids';

/** The payments under a task are those whose budgets begin with its path, which is one range of an index. */
const underTask = (column: 'payee' | 'recipient'): string =>
  `task IS NOT NULL AND cents > 0 AND payments.${column} || '' = wanted.${column}
   AND budget_ids COLLATE "C" >= wanted.first_path::text[] AND budget_ids COLLATE "C" < wanted.last_path::text[]`;

/** Sums afresh, from the payments of the one mandate or task. */
async function sumOwn(sql: Sql, wanted: readonly ScopedMeter[], under: typeof underRoot): Promise<Meter[]> {
  if (wanted.length === 0) return [];
  const rows = await sql.query<{ cents: string; count: number; oldest: Date | null }>(
    `SELECT used.* FROM unnest($1::text[], $2::text[], $3::text[], $4::text[], $5::boolean[], $6::text[], $7::text[], $8::text[])
       WITH ORDINALITY AS wanted (budget_id, payee, recipient, low, has_fees, root_id, first_path, last_path, nth),
     LATERAL (
       SELECT coalesce(sum(cents + CASE WHEN has_fees THEN fee_cents ELSE 0 END), 0)::text AS cents, count(*)::int, min(decided_at) AS oldest
       FROM (
         SELECT ${COLUMNS} FROM payments WHERE ${under('payee')} AND id || '' >= wanted.low AND (payee = wanted.payee) IS TRUE
         UNION ALL
         SELECT ${COLUMNS} FROM payments WHERE ${under('recipient')} AND id || '' >= wanted.low
           AND (recipient = wanted.recipient) IS TRUE AND payee IS DISTINCT FROM wanted.payee
       ) AS scoped WHERE status || '' IN ${COUNTED_STATUSES} AND wanted.budget_id = ANY(budget_ids)
     ) AS used ORDER BY nth`,
    columnsOf(
      wanted,
      ({ budgetId }) => budgetId,
      ({ payee }) => payee,
      ({ recipient }) => recipient,
      ({ startMs }) => idFloor('pay', startMs),
      ({ measure }) => measure === 'cost',
      ({ path }) => path[0],
      ({ path }) => `{${path.join()}}`,
      ({ path }) => `{${path.join()}!}`,
    ),
  );
  return rows.map(({ cents, count, oldest }, at) => ({
    startMs: (wanted[at] as ScopedMeter).startMs,
    cents: BigInt(cents),
    count,
    oldestMs: oldest?.getTime(),
  }));
}

const SUMS = {
  root: (sql, wanted) => sumOwn(sql, wanted, underRoot),
  task: (sql, wanted) => sumOwn(sql, wanted, underTask),
  shared: sumShared,
  unattended: async (sql, wanted) =>
    (await sumUnattended(sql, wanted)).map((cents, at) => ({
      startMs: (wanted[at] as ScopedMeter).startMs,
      cents,
      count: 0,
      oldestMs: undefined,
    })),
} satisfies Record<string, (sql: Sql, wanted: readonly ScopedMeter[]) => Promise<Meter[]>>;

function kindOf({ measure, path }: ScopedMeter): keyof typeof SUMS {
  if (measure === 'unattended') return measure;
  return path.length === 0 ? 'shared' : path.length === 1 ? 'root' : 'task';
}
