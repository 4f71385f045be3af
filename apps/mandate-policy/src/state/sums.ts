import { columnsOf, type Sql } from '#eventing';
import { isWhole, type Factor, type Meters, type Shift, type Span, type Tick } from '#spending';
import { idFloor } from '../ids.js';
import { COUNTED_STATUSES } from './payment-rows.js';

// `|| ''` and `IS TRUE` leave the planner one index for each search, also in a plan that was made for empty tables.
const scoped = (find: (column: 'payee' | 'recipient') => string): string[] => [
  `${find('payee')} AND (payee = shift.to_payee) IS TRUE`,
  `${find('recipient')} AND (recipient = shift.to_recipient) IS TRUE AND payee IS DISTINCT FROM shift.to_payee`,
];

/** For each kind of span: its searches, and the payment's id as their index has it. Only a shared budget's read other roots' payments. */
const SOURCES = {
  whole: { id: 'id', searches: ['stream = shift.root_id'] },
  wholeShared: { id: 'id', searches: ['true'] },
  root: {
    id: `id || ''`,
    searches: scoped(
      (column) =>
        `cents > 0 AND hashtextextended(stream || ' ' || ${column}, 0) = hashtextextended(shift.root_id || ' ' || shift.to_${column}, 0)`,
    ),
  },
  // The payments under a task are those whose budgets begin with its path.
  task: {
    id: `id || ''`,
    searches: scoped(
      (column) => `task IS NOT NULL AND cents > 0 AND ${column} || '' = shift.to_${column}
        AND budget_ids COLLATE "C" >= shift.first_path::text[] AND budget_ids COLLATE "C" < shift.last_path::text[]`,
    ),
  },
  shared: {
    id: 'id',
    searches: [
      `payee = shift.to_payee AND verdict <> 'DENY'`,
      'recipient = shift.to_recipient AND payee IS DISTINCT FROM shift.to_payee',
    ],
  },
};

type Source = (typeof SOURCES)[keyof typeof SOURCES];

function sourceOf(span: Span): Source {
  const { length } = span.path;
  if (isWhole(span)) return length === 0 ? SOURCES.wholeShared : SOURCES.whole;
  return length === 0 ? SOURCES.shared : length === 1 ? SOURCES.root : SOURCES.task;
}

/** Whether a payment counts in the meter `shift`, and with how much. They say in SQL what `amountIn` does. */
export const IS_COUNTED = `status || '' IN ${COUNTED_STATUSES} AND shift.budget_id = ANY(budget_ids)
  AND (shift.measure <> 'unattended' OR verdict = 'ALLOW')`;
/** Those with a date count by it, in timelines. */
const IS_METERED = `${IS_COUNTED} AND pay_at IS NULL`;

/** It says in SQL what `converted` does, and is null without a factor. */
export const convertedSql = (cents: string, factor: (part: keyof Factor) => string): string =>
  `div((${cents}) * ${factor('times')} + ${factor('over')} - 1, ${factor('over')}) * ${factor('unit')}`;

/** As `costIn`. */
export const costSql = (budgetId: string): string =>
  `CASE WHEN factors ? ${budgetId} THEN ${convertedSql('cents + fee_cents', (part) => `(factors -> ${budgetId} ->> '${part}')::numeric`)}
    ELSE cents + fee_cents END`;

export const AMOUNT = `CASE shift.measure WHEN 'cost' THEN ${costSql('shift.budget_id')} ELSE cents END`;

/** `shift` is each row of `parametersOf`. */
const SHIFTS = `unnest($1::text[], $2::text[], $3::text[], $4::text[], $5::text[], $6::text[], $7::text[], $8::text[], $9::text[], $10::text[], $11::int[])
  WITH ORDINALITY AS shift (budget_id, to_payee, to_recipient, measure, root_id, first_path, last_path, low, high, oldest_from, emptying, nth)`;

const paymentsIn = ({ id, searches }: Source): string =>
  searches
    .map(
      (search) => `SELECT decided_at, ${AMOUNT} AS cents, ${IS_METERED} AS is_counted FROM payments
        WHERE ${search} AND ${id} >= shift.low AND ${id} < shift.high`,
    )
    .join(' UNION ALL ');

function statementFor(source: Source): string {
  const { id, searches } = source;
  const oldest = searches.map(
    (search) =>
      `(SELECT decided_at FROM payments WHERE ${search} AND ${id} >= shift.oldest_from AND ${IS_METERED} ORDER BY ${id} LIMIT 1)`,
  );
  return `SELECT moved.*, CASE WHEN moved.count <> shift.emptying THEN least(${oldest.join()}) END AS oldest
    FROM ${SHIFTS},
    LATERAL (
      SELECT count(*)::int AS rows, coalesce(sum(cents) FILTER (WHERE is_counted), 0)::text AS cents, count(*) FILTER (WHERE is_counted)::int
      FROM (${paymentsIn(source)}) AS payment
    ) AS moved ORDER BY nth`;
}

const parametersOf = (shifts: readonly Shift[]): unknown[][] =>
  columnsOf(
    shifts,
    ({ span }) => span.budgetId,
    ({ span }) => span.payee,
    ({ span }) => span.recipient,
    ({ span }) => span.measure,
    ({ span }) => span.path[0],
    ({ span }) => `{${span.path.join()}}`,
    ({ span }) => `{${span.path.join()}!}`,
    ({ fromMs }) => idFloor('pay', fromMs),
    ({ toMs }) => idFloor('pay', toMs),
    ({ oldestFromMs }) => idFloor('pay', oldestFromMs),
    // With this many payments moved, the meter has none, and so no oldest.
    ({ base, sign }) => -sign * base.count,
  );

/** Reads the payments that have entered or left the meters' windows. Its statements are sent before the first `await`. */
export async function shiftMeters(sql: Sql, meters: Meters, shifts: readonly Shift[]): Promise<void> {
  const sum = async (source: Source): Promise<void> => {
    const some = shifts.filter(({ span }) => sourceOf(span) === source);
    if (some.length === 0) return;
    const rows = await sql.query<{ rows: number; cents: string; count: number; oldest: Date | null }>(
      statementFor(source),
      parametersOf(some),
    );
    for (const [at, { cents, count, oldest, rows: read }] of rows.entries())
      meters.shift(some[at] as Shift, { cents: BigInt(cents), count, oldestMs: oldest?.getTime() }, read);
  };
  await Promise.all(Object.values(SOURCES).map(sum));
}

/** The same payments instant by instant, oldest first, for each of the shifts. */
export async function readTicks(sql: Sql, shifts: readonly Shift[]): Promise<Map<Shift, Tick[]>> {
  const ticks = new Map(shifts.map((shift) => [shift, [] as Tick[]]));
  const read = async (source: Source): Promise<void> => {
    const some = shifts.filter(({ span }) => sourceOf(span) === source);
    if (some.length === 0) return;
    const rows = await sql.query<{ nth: number; at: Date; cents: string; count: number }>(
      `SELECT nth::int, decided_at AS at, sum(cents)::text AS cents, count(*)::int
       FROM ${SHIFTS}, LATERAL (${paymentsIn(source)}) AS payment WHERE is_counted GROUP BY 1, 2 ORDER BY 1, 2`,
      parametersOf(some),
    );
    for (const { nth, at, cents, count } of rows)
      ticks.get(some[nth - 1] as Shift)?.push({ atMs: at.getTime(), cents: BigInt(cents), count });
  };
  await Promise.all(Object.values(SOURCES).map(read));
  return ticks;
}
