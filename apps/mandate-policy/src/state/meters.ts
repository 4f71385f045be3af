import { columnsOf, type Sql } from '#eventing';
import type { MeterEntry, MeterId, Meters } from '#spending';

const COLUMNS =
  'budget_id, payee, recipient, key, measure, start_ms, cents, count, oldest_ms, is_oldest_freed';
export const METER_COLUMNS =
  'budget_id, payee, recipient, key, measure, start_ms::float8, cents::text, count, oldest_ms::float8, is_oldest_freed';

export interface MeterRow extends Pick<MeterId, 'key' | 'measure'> {
  readonly budget_id: string;
  readonly payee: string;
  readonly recipient: string;
  readonly start_ms: number;
  readonly cents: string;
  readonly count: number;
  readonly oldest_ms: number | null;
  readonly is_oldest_freed: boolean;
}

export function addMeters(meters: Meters, rows: readonly MeterRow[]): void {
  for (const { budget_id: budgetId, key, payee, recipient, measure, count, ...row } of rows)
    meters.add(
      { budgetId, key, payee: payee || undefined, recipient: recipient || undefined, measure },
      {
        startMs: row.start_ms,
        cents: BigInt(row.cents),
        count,
        oldestMs: row.oldest_ms ?? undefined,
        isOldestFreed: row.is_oldest_freed,
      },
      true,
    );
}

/** The stored meters of each budget that count a payment to the payee or to the recipient. */
export async function readMeters(
  sql: Sql,
  wanted: readonly Pick<MeterId, 'budgetId' | 'payee' | 'recipient'>[],
): Promise<MeterRow[]> {
  if (wanted.length === 0) return [];
  const stored = `SELECT ${METER_COLUMNS} FROM meters WHERE budget_id = wanted.budget_id`;
  return sql.query<MeterRow>(
    `SELECT meter.* FROM unnest($1::text[], $2::text[], $3::text[]) AS wanted (budget_id, payee, recipient), LATERAL (
       ${stored} AND payee = wanted.payee UNION ${stored} AND recipient = wanted.recipient
     ) AS meter`,
    columnsOf(
      wanted,
      ({ budgetId }) => budgetId,
      ({ payee }) => payee,
      ({ recipient }) => recipient,
    ),
  );
}

export async function writeMeters(
  sql: Sql,
  entries: readonly Pick<MeterEntry, 'id' | 'meter'>[],
): Promise<void> {
  if (entries.length === 0) return;
  const rows = entries.map(({ id, meter }): MeterRow => ({
    budget_id: id.budgetId,
    payee: id.payee ?? '',
    recipient: id.recipient ?? '',
    key: id.key,
    measure: id.measure,
    start_ms: meter.startMs,
    cents: String(meter.cents),
    count: meter.count,
    oldest_ms: meter.oldestMs ?? null,
    is_oldest_freed: meter.isOldestFreed === true,
  }));
  await sql.query(
    `INSERT INTO meters (${COLUMNS}) SELECT ${COLUMNS} FROM json_populate_recordset(NULL::meters, $1)
     ON CONFLICT (budget_id, payee, recipient, key) DO UPDATE SET start_ms = excluded.start_ms, cents = excluded.cents,
       count = excluded.count, oldest_ms = excluded.oldest_ms, is_oldest_freed = excluded.is_oldest_freed`,
    [JSON.stringify(rows)],
  );
}

/** For a budget whose limits have changed, so that no payment goes on moving the meters of the old ones. */
export const dropMeters = (sql: Sql, budgetId: string): Promise<unknown> =>
  sql.query(`DELETE FROM meters WHERE budget_id = $1 AND payee = '' AND recipient = ''`, [budgetId]);
