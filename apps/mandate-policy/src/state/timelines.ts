import { columnsNamed, columnsOf, type Sql } from '#eventing';
import {
  chargeOf,
  costIn,
  emptyTimeline,
  leavingUntilMsOf,
  reachOf,
  type MeterEntry,
  type PaymentRow,
  type Shift,
  type Span,
  type SpendingState,
  type Tick,
} from '#spending';
import type { RowChange } from '../bills/bill-rows.js';
import { AMOUNT, IS_COUNTED, readTicks } from './sums.js';

const ofScope = (search: string): string => `
  SELECT (1000 * extract(epoch FROM pay_at))::bigint, ${AMOUNT}, 1 FROM payments
  WHERE ${search} AND pay_at >= to_timestamp(from_ms / 1000.0) AND pay_at < to_timestamp(to_ms / 1000.0) AND ${IS_COUNTED}`;

const DATED = `
  SELECT nth::int, at_ms::float8, sum(cents)::text AS cents, sum(count)::int AS count
  FROM unnest($1::text[], $2::text[], $3::text[], $4::text[], $5::bigint[], $6::bigint[])
    WITH ORDINALITY AS shift (budget_id, to_payee, to_recipient, measure, from_ms, to_ms, nth),
  LATERAL (
    SELECT at_ms, cents, count FROM dated_sums
    WHERE coalesce(to_payee, to_recipient) IS NULL AND budget_id = shift.budget_id AND at_ms >= from_ms AND at_ms < to_ms
    UNION ALL ${ofScope(`payee || '' = to_payee`)}
    UNION ALL ${ofScope(`recipient || '' = to_recipient AND payee IS DISTINCT FROM to_payee`)}
  ) AS tick GROUP BY 1, 2 ORDER BY 1, 2`;

/** Gives each span's meter the timeline that the span needs. The meters must have been moved, and the state be saved by `saved`. */
export async function readTimelines(
  sql: Sql,
  state: SpendingState,
  spans: readonly Span[],
  saved: Promise<unknown>,
): Promise<void> {
  const lastMsOf = ({ budgetId }: Span): number => state.budget(budgetId).lastPayAtMs ?? -1;
  const wanted = new Map<MeterEntry, Span[]>();
  for (const span of spans) {
    const entry = state.meters.find(span) as MeterEntry;
    entry.timeline = undefined;
    if (span.later || lastMsOf(span) >= span.startMs)
      (wanted.get(entry) ?? wanted.set(entry, []).get(entry))?.push(span);
  }
  if (wanted.size === 0) return;
  await saved;
  const entries = [...wanted].map(([entry, own]) => ({
    entry,
    own,
    span: own[0] as Span,
    dated: [] as Tick[],
  }));
  const rows = await sql.query<{ nth: number; at_ms: number; cents: string; count: number }>(
    DATED,
    columnsOf(
      entries,
      ({ span }) => span.budgetId,
      ({ span }) => span.payee,
      ({ span }) => span.recipient,
      ({ span }) => span.measure,
      ({ own }) => Math.min(...own.map((each) => reachOf(each)[0])),
      ({ own, span }) => Math.min(lastMsOf(span) + 1, Math.max(...own.map((each) => reachOf(each)[1]))),
    ),
  );
  for (const { nth, at_ms: atMs, cents, count } of rows)
    entries[nth - 1]?.dated.push({ atMs, cents: BigInt(cents), count });
  const shifts = entries.map(({ entry: { meter }, own, span, dated }): Shift => {
    const toMs = meter.count === 0 ? 0 : Math.max(...own.map((each) => leavingUntilMsOf(each, dated)));
    return { span, base: meter, sign: -1, fromMs: span.startMs, toMs, oldestFromMs: toMs };
  });
  const leaving = await readTicks(
    sql,
    shifts.filter(({ fromMs, toMs }) => toMs > fromMs),
  );
  for (const [at, { entry, dated }] of entries.entries()) {
    const shift = shifts[at] as Shift;
    const ticks = leaving.get(shift);
    entry.timeline = {
      ...emptyTimeline(),
      dated,
      ...(ticks && { leaving: ticks, leavingUntilMs: shift.toMs }),
    };
  }
}

/** Under the locks of the payments' budgets. */
export async function writeDatedSums(sql: Sql, changes: readonly RowChange<PaymentRow>[]): Promise<void> {
  const differences = changes
    .filter(({ after }) => after.pay_at)
    .flatMap(({ before, after }) => [...(before ? [[before, -1] as const] : []), [after, 1] as const])
    .flatMap(([row, sign]) => {
      const charge = chargeOf(row);
      const { use, budgetIds, payAtMs } = charge;
      return (use === 'none' ? [] : budgetIds).map((budgetId) => ({
        budgetId,
        payAtMs,
        cost: BigInt(sign) * costIn(budgetId, charge),
        sign,
      }));
    });
  if (differences.length === 0) return;
  await sql.query(
    `INSERT INTO dated_sums (budget_id, at_ms, cents, count)
     SELECT budget_id, at_ms, sum(cents), sum(count)
     FROM unnest($1::text[], $2::bigint[], $3::bigint[], $4::int[]) AS change (budget_id, at_ms, cents, count) GROUP BY 1, 2
     ON CONFLICT (budget_id, at_ms) DO UPDATE SET cents = dated_sums.cents + excluded.cents, count = dated_sums.count + excluded.count`,
    columnsNamed(differences, 'budgetId', 'payAtMs', 'cost', 'sign'),
  );
}
