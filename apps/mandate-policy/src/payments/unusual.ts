import type { Terms, Unusual } from '#contracts';
import { columnsOf, type Sql } from '#eventing';
import { DAY_MS, dayOf, tiersOf, unusualIn, USUAL } from '#spending';
import { idFloor } from '../ids.js';
import { COUNTED_STATUSES } from '../state/payment-rows.js';

/** Of a report or a run, so many payments are looked at. */
export const LARGEST = 1_000;

const COUNTS = `status || '' IN ${COUNTED_STATUSES}`;
/** What is usual comes only from payments that were let through. With open holds, an agent could set it at will. */
const IS_CLEARED = `${COUNTS} AND status <> 'held'`;

interface Row {
  readonly id: string;
  readonly agent: string;
  readonly cents: string;
  readonly currency: string;
  readonly decidedAt: Date;
  readonly isRefund: boolean;
  readonly isFirst: boolean;
  readonly formerAccount: string | null;
  readonly earlier: string[] | null;
  readonly terms: Pick<Terms, 'approvals' | 'approvalAbove'>[] | null;
}

const BACKGROUND = `
  SELECT id, agent, cents::text, currency, decided_at AS "decidedAt", capture_id IS NOT NULL AS "isRefund",
    NOT EXISTS (SELECT FROM payments WHERE recipient = own.recipient AND id < own.id AND ${IS_CLEARED}) AS "isFirst",
    (SELECT substr(linked, length('account ') + 1) FROM account_links
     WHERE recipient = own.recipient AND moved_at <= own.decided_at
       AND moved_at > own.decided_at - interval '${USUAL.changeDays} days' ORDER BY moved_at DESC LIMIT 1) AS "formerAccount",
    (SELECT array_agg(cents::text) FROM (
      SELECT cents FROM payments WHERE recipient = own.recipient AND id < own.id AND currency = own.currency AND ${IS_CLEARED}
      ORDER BY id DESC LIMIT ${USUAL.payments.most}
    ) AS last) AS earlier,
    (SELECT json_agg(json_strip_nulls(json_build_object('approvals', terms -> 'approvals', 'approvalAbove', terms -> 'approvalAbove')))
     FROM mandates WHERE id = own.version_id OR id = ANY(own.budget_ids[2:])) AS terms
  FROM payments AS own WHERE id = ANY($1) AND verdict <> 'DENY'`;

/** One pass over each agent's payments gives both its days, and how far its day had come with each of these. */
const DAYS = `
  WITH counted AS (
    SELECT id, agent, currency, (decided_at AT TIME ZONE 'UTC')::date AS day, cents, ${COUNTS} AS counts, ${IS_CLEARED} AS is_cleared
    FROM unnest($1::text[], $2::text[], $3::text[]) AS wanted (name, low, high)
    JOIN payments ON agent = name AND id >= low AND id <= high AND verdict <> 'DENY'
  ), running AS (
    SELECT *, coalesce(sum(cents) FILTER (WHERE counts) OVER (PARTITION BY agent, currency, day ORDER BY id), 0) AS so_far
    FROM counted
  )
  SELECT NULL AS id, agent, currency, day::text, sum(cents)::text AS cents FROM counted WHERE is_cleared GROUP BY agent, currency, day
  UNION ALL
  SELECT id, NULL, NULL, NULL, (so_far + CASE WHEN counts THEN 0 ELSE cents END)::text FROM running WHERE id = ANY($4)`;

async function readDays(sql: Sql, rows: readonly Row[]): Promise<Map<string, bigint>> {
  const spans = [...new Set(rows.map(({ agent }) => agent))].map((agent) => {
    const own = rows.filter((row) => row.agent === agent);
    const firstMs = Date.parse(dayOf(Math.min(...own.map(({ decidedAt }) => decidedAt.getTime()))));
    return {
      agent,
      low: idFloor('pay', firstMs - USUAL.days.most * DAY_MS),
      high: own
        .map(({ id }) => id)
        .sort()
        .at(-1),
    };
  });
  const sums = await sql.query<
    Record<'agent' | 'currency' | 'day' | 'cents', string> & { id: string | null }
  >(DAYS, [
    ...columnsOf(
      spans,
      ({ agent }) => agent,
      ({ low }) => low,
      ({ high }) => high,
    ),
    rows.map(({ id }) => id),
  ]);
  return new Map(
    sums.map(({ id, agent, currency, day, cents }) => [id ?? `${day} ${currency} ${agent}`, BigInt(cents)]),
  );
}

/** By payment. They are worked out when a person asks, so they cost a decision nothing. */
export async function readUnusual(sql: Sql, ids: readonly string[]): Promise<Map<string, Unusual[]>> {
  if (ids.length === 0) return new Map();
  const rows = await sql.query<Row>(BACKGROUND, [ids]);
  const sums = await readDays(sql, rows);
  return new Map(
    rows.map(
      ({ id, agent, cents, currency, decidedAt, isRefund, isFirst, formerAccount, earlier, terms }) => {
        const daysBefore = Array.from({ length: USUAL.days.most }, (_, nth) =>
          dayOf(decidedAt.getTime() - (nth + 1) * DAY_MS),
        );
        const facts = unusualIn({
          cents: BigInt(cents),
          currency,
          isRefund,
          isFirstToAccount: isFirst,
          formerAccount: formerAccount ?? undefined,
          earlierAmounts: (earlier ?? []).map(BigInt),
          tiers: (terms ?? []).flatMap(tiersOf),
          dayCents: sums.get(id) ?? 0n,
          earlierDays: daysBefore.flatMap((day) => sums.get(`${day} ${currency} ${agent}`) ?? []),
        });
        return [id, facts];
      },
    ),
  );
}
