import type { Money } from '#contracts';
import { readValues, type Sql } from '#eventing';
import type { BalanceWindow } from '#statements';
import { unlistedChanges } from '../reports/seams.js';
import { holds, iso, merged, overlapOf, type Span } from '../spans.js';
import { COUNTED_LOADS } from '../store/book-rows.js';
import { epochMs, instant } from '../store/lists.js';
import type { Covered } from '../store/progress.js';
import {
  BalanceCheck,
  filePartsOf,
  readWindow,
  Sums,
  type CheckedSpan,
  type UnsureRow,
} from './balance-check.js';

const MOVES_TOTAL = `kind <> 'hold' AND state <> 'failed'`;

/** `$1` and `$2` are the period, and `$3` the ends of the spans in it. */
const UNSURE = `
  SELECT jsonb_strip_nulls(jsonb_build_object('searchKey', search_key, 'transactionId', transaction_id, 'code', description,
    'status', CASE state WHEN 'pending' THEN 'P' WHEN 'reversed' THEN 'V' ELSE 'S' END,
    'money', jsonb_build_object('amount', amount::text, 'currency', currency),
    'fee', jsonb_build_object('amount', coalesce(fee, 0)::text, 'currency', coalesce(fee_currency, currency)),
    'initiatedAt', ${instant('at')}, 'updatedAt', ${instant('changed_at')},
    'countedByFileAt', (
      SELECT ${epochMs('min(filed.at)')} FROM classed_rows AS filed
      WHERE filed.transaction_id = unsure.transaction_id AND filed.amount = unsure.amount AND filed.currency = unsure.currency
        AND filed.load_id <> 0 AND filed.load_id = ANY(${COUNTED_LOADS}) AND filed.kind <> 'hold' AND filed.is_counted))) AS item
  FROM (
    SELECT * FROM book_rows WHERE load_id = 0 AND at >= $1 AND at <= $2
      AND (state = 'pending' OR kind = 'memo' OR kind = 'unknown' AND description ~ '^T(13|15|21)' OR at = ANY($3))
    UNION
    SELECT * FROM book_rows WHERE load_id = 0 AND changed_at >= $1 AND at <= $2
      AND EXISTS (SELECT FROM unnest($3::timestamptz[]) AS edge WHERE at <= edge AND edge <= changed_at)
  ) AS unsure WHERE ${MOVES_TOTAL}`;

/** Gross and fees, each in its own currency. `$1` and `$2` are the span. */
function sumsWhere(sql: Sql, condition: string, { from, to }: Span, parameter: unknown): Promise<Money[]> {
  return sql.query<Money>(
    `SELECT part.currency, part.amount::text FROM (
       SELECT currency, sum(amount) AS gross, fee_currency, sum(fee) AS fees FROM classed_rows
       WHERE at >= $1 AND at < $2 AND ${condition} GROUP BY currency, fee_currency
     ) AS sums, LATERAL (VALUES (currency, gross), (fee_currency, fees)) AS part (currency, amount)
     WHERE part.amount IS NOT NULL`,
    [iso(from), iso(to), parameter],
  );
}

export interface JournalPlan {
  readonly check: BalanceCheck;
  /** By search key, when the balance counted a row of search. Infinity if it does not. */
  readonly dates: ReadonlyMap<string, number>;
}

/**
 * Reads what the sources' balances say of a period. `windows` are PayPal's own. A file's rows were compared with its
 * balances one by one when it was read, so those that it counted add up to their change over any span.
 */
export async function planJournal(
  sql: Sql,
  period: Span,
  sources: readonly Covered[],
  windows: readonly BalanceWindow[],
): Promise<JournalPlan> {
  const files = filePartsOf(period, windows, sources);
  const ends = [period, ...windows, ...files].flatMap(({ from, to }) => [from, to]);
  const unsure = await readValues<UnsureRow>(sql, UNSURE, [
    iso(period.from),
    iso(Math.max(...ends)),
    ends.map(iso),
  ]);
  const dates = new Map(
    unsure.flatMap(({ searchKey, countedByFileAt: at }) =>
      at === undefined ? [] : [[searchKey, at] as const],
    ),
  );
  const spans: Omit<CheckedSpan, 'net'>[] = [];
  const keys = unsure.map(({ searchKey }) => searchKey);
  for (const window of windows) {
    const isSure = `load_id = 0 AND ${MOVES_TOTAL} AND search_key <> ALL($3)`;
    const read = readWindow(
      window,
      keys.length > 0 ? await sumsWhere(sql, isSure, window, keys) : [],
      unsure,
    );
    for (const [searchKey, at] of read.dates) dates.set(searchKey, at);
    spans.push({ from: window.from, to: window.to, source: 'search', change: read.change });
  }
  const unlisted = unlistedChanges(sources);
  for (const { loadId, ...span } of files) {
    const counted = await sumsWhere(sql, `load_id = $3 AND kind <> 'hold' AND is_counted`, span, loadId);
    const change = Sums.of(counted);
    for (const { at, currency, cents } of unlisted) if (holds(span, at)) change.add(currency, cents);
    spans.push({ ...span, source: 'statement', change });
  }
  const covered = merged(sources).flatMap((span) => overlapOf(span, period) ?? []);
  return { check: new BalanceCheck(spans, covered), dates };
}
