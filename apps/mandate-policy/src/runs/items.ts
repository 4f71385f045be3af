import type { PaymentStatus, Tier } from '#contracts';
import { readValues, type Sql } from '#eventing';
import { centsRoundedUp, formatAmount, type Cents } from '#money';
import { UNRELEASED_STATUSES } from '../state/payment-rows.js';

/** Follows `FROM`. `$1` is the run. */
export const UNRELEASED_ITEMS = `payments WHERE run_id = $1 AND status IN ${UNRELEASED_STATUSES}`;
export const IS_UNCLAIMED = `status = 'pending' AND (outcome ->> 'isUnclaimed' = 'true') IS TRUE`;

export interface Unreleased {
  readonly cents: Cents;
  readonly count: number;
  readonly total: string;
  readonly fees: string;
  readonly itemsHash: string;
}

/** The items that an approval would let through. docs/ledger-formats.md defines the hash, which the offline audit makes again. */
export async function sumUnreleased(
  sql: Sql,
  { runId, currency }: { runId: string; currency: string },
): Promise<Unreleased> {
  const [{ count, cents, fees, hash }] = (await sql.query(
    `SELECT count(*)::int, coalesce(sum(cents), 0)::text AS cents, coalesce(sum(fee_cents), 0)::text AS fees,
       encode(sha256(convert_to(coalesce(
         string_agg(concat_ws(' ', id, cents, currency, recipient) || E'\\n', '' ORDER BY run_line), ''), 'UTF8')), 'hex') AS hash
     FROM ${UNRELEASED_ITEMS}`,
    [runId],
  )) as [{ count: number; cents: string; fees: string; hash: string }];
  const [total, allowance] = [cents, fees].map((each) => formatAmount(BigInt(each), currency)) as [
    string,
    string,
  ];
  return { count, cents: BigInt(cents), total, fees: allowance, itemsHash: hash };
}

/** What the held items ask for by themselves: their tiers, and how many have each concern. */
export async function readDemands(
  sql: Sql,
  runId: string,
): Promise<{ isAnyHeld: boolean; tiers: Tier[]; concerns: Map<string, number> }> {
  const [tiers, concerns] = await Promise.all([
    readValues<Tier[] | null>(
      sql,
      `SELECT DISTINCT approvals::jsonb -> 'tiers' FROM ${UNRELEASED_ITEMS} AND status = 'held'`,
      [runId],
    ),
    sql.query<{ reason: string; count: number }>(
      `SELECT concern ->> 'reason' AS reason, count(*)::int
       FROM (SELECT json_array_elements(concerns) AS concern FROM ${UNRELEASED_ITEMS}) AS concerns GROUP BY 1 ORDER BY 1 DESC`,
      [runId],
    ),
  ]);
  return {
    isAnyHeld: tiers.length > 0,
    tiers: tiers.flatMap((each) => each ?? []),
    concerns: new Map(concerns.map(({ reason, count }) => [reason, count])),
  };
}

export interface StatusSum {
  readonly runId: string;
  readonly status: PaymentStatus;
  readonly count: number;
  /** As proposed, for denials too. */
  readonly cents: Cents;
  readonly feeCents: Cents;
  readonly unclaimed: number;
}

export async function sumByStatus(sql: Sql, runIds: readonly string[]): Promise<StatusSum[]> {
  const rows = await sql.query<Omit<StatusSum, 'cents' | 'feeCents'> & { amount: string; fees: string }>(
    `SELECT run_id AS "runId", status, count(*)::int, round(sum(amount), 2)::text AS amount, sum(fee_cents)::text AS fees,
       count(*) FILTER (WHERE ${IS_UNCLAIMED})::int AS unclaimed
     FROM payments WHERE run_id = ANY($1) GROUP BY 1, 2`,
    [runIds],
  );
  // Refused amounts may have thirty digits each, and their sum must still be an amount.
  return rows.map(({ amount, fees, ...row }) => ({
    ...row,
    cents: amount.length > 30 ? 0n : centsRoundedUp(amount),
    feeCents: BigInt(fees),
  }));
}

/** How many of its items are on the record, and the line of the last. */
export async function readProgress(sql: Sql, runId: string): Promise<{ count: number; lastLine: number }> {
  const [row] = await sql.query<{ count: number; lastLine: number }>(
    'SELECT count(*)::int, coalesce(max(run_line), 0) AS "lastLine" FROM payments WHERE run_id = $1',
    [runId],
  );
  return row as { count: number; lastLine: number };
}
