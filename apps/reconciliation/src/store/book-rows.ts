import { PAYMENT_ID, type Money, type Observation } from '#contracts';
import { ASSERT_FIT, type Sql } from '#eventing';

/** A row of PayPal's own books: Transaction Search or a statement. */
export interface BookRow extends Observation {
  readonly name?: string | undefined;
  readonly fee?: Money | undefined;
  readonly description: string;
  readonly searchKey?: string;
  /** When search says that it last changed, if that is after it began. */
  readonly changedAt?: string | undefined;
  /** Whether its file's balance counts it, where the file says. */
  readonly isCounted?: boolean | undefined;
}

export const SEARCH_LOAD = '0';

/** For `load_id = ANY(…)`: search, and the uploads that count. */
export const COUNTED_LOADS = 'ARRAY(SELECT load_id FROM counted_loads) || 0::bigint';

/** Rows that matching must see. The others are only shown. */
export const NEEDS_JUDGING = `(amount < 0 OR kind = 'reversal')`;

/** Other text in these fields is the payer's own, and is not kept. */
export function paymentIdIn(...fields: (string | undefined)[]): string | undefined {
  return fields.find((field) => field !== undefined && PAYMENT_ID.test(field));
}

const UNSTORABLE = /[\0\p{Cs}]/gu;

/** Postgres holds neither a NUL nor a lone surrogate, and a payer's name can have both. */
export const storable = (text: string): string => text.replace(UNSTORABLE, '\uFFFD');

export function storableJson(value: unknown): string {
  const json = JSON.stringify(value);
  // JSON spells both with this escape, which is otherwise rare.
  if (!json.includes('\\u')) return json;
  return JSON.stringify(value, (_key, each: unknown) => (typeof each === 'string' ? storable(each) : each));
}

const OBSERVATION_COLUMNS = `"transactionId" text, kind text, state text, at timestamptz, amount numeric, currency text,
  accounts text[], "paymentId" text, "relatedId" text`;

const INSERT = `
  INSERT INTO book_rows (load_id, search_key, at, transaction_id, kind, state, amount, currency, accounts, payment_id,
    related_id, name, description, fee, fee_currency, changed_at, is_counted)
  SELECT $1, "searchKey", at, "transactionId", kind, state, amount, currency, array_to_string(accounts, ' '),
    "paymentId", CASE WHEN kind = 'reversal' THEN "relatedId" END, name, description,
    (fee ->> 'amount')::numeric, fee ->> 'currency', "changedAt", "isCounted"
  FROM json_to_recordset($2) AS given (${OBSERVATION_COLUMNS}, name text, description text, "searchKey" text, fee json,
    "changedAt" timestamptz, "isCounted" boolean)`;

export async function addUploadedRows(sql: Sql, loadId: string, rows: readonly BookRow[]): Promise<void> {
  await sql.query(INSERT, [loadId, storableJson(rows)]);
}

/** The balance has shown that it moved money. A later reading of its code does not undo that. */
const IS_NO_MEMO = `(book_rows.kind = 'memo' AND excluded.kind = 'unknown')`;

/** Only a row that is new or has changed is judged again. */
export async function mergeSearchRows(sql: Sql, rows: readonly BookRow[]): Promise<void> {
  const distinct = [...new Map(rows.map((row) => [row.searchKey, row])).values()];
  await sql.query(
    `WITH changed AS (
       ${INSERT} WHERE ${ASSERT_FIT} ORDER BY "searchKey"
       ON CONFLICT (search_key) WHERE search_key IS NOT NULL
       DO UPDATE SET state = excluded.state, at = excluded.at, accounts = excluded.accounts, payment_id = excluded.payment_id,
         fee = excluded.fee, fee_currency = excluded.fee_currency, changed_at = excluded.changed_at,
         kind = CASE WHEN ${IS_NO_MEMO} THEN excluded.kind ELSE book_rows.kind END
       WHERE ${IS_NO_MEMO} OR (book_rows.state, book_rows.at, book_rows.accounts, book_rows.payment_id, book_rows.fee, book_rows.changed_at)
         IS DISTINCT FROM (excluded.state, excluded.at, excluded.accounts, excluded.payment_id, excluded.fee, excluded.changed_at)
       RETURNING *
     )
     INSERT INTO queue (subject, at) SELECT transaction_id, at FROM changed WHERE ${NEEDS_JUDGING}`,
    [SEARCH_LOAD, storableJson(distinct)],
  );
}
