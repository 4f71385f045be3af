import { ACCOUNTABLE_KINDS } from '#contracts';
import type { Sql } from '#eventing';
import { centsRoundedUp } from '#money';
import { iso } from '../spans.js';
import { COUNTED_LOADS } from '../store/book-rows.js';
import { epochMs } from '../store/lists.js';
import type { Expectation, Use } from './allocation.js';
import type { Debit } from './debits.js';
import type { CandidateFinding } from './records.js';

/** What opens a finding. */
export type Opening = Omit<CandidateFinding, 'variant'> & { readonly findingId: string };

export interface StoredDebit extends Debit, Opening {
  readonly reference: string;
  /** Null also for one that is only about to open. */
  readonly expectedId: string | null;
  /** How many people have accepted it. */
  readonly acceptedBy: number;
}

/** The two sides of an order have different ids, and are dated at most this far apart. */
export const ORDER_SIDES_MS = 60_000;

const COLUMNS = 'id, kind, subject, reference, message, at, amount, currency';

/**
 * Captures beside `debit` that are neither a sale nor one of our orders. Anyone can copy a reference, so it counts only
 * while its order waits for PayPal's id. Where search shows the debit, a file cannot call the capture a sale.
 */
const STRAY_CAPTURES = `
  SELECT FROM webhooks AS capture WHERE kind = 'capture' AND state <> 'failed'
    AND at BETWEEN debit.at - interval '${ORDER_SIDES_MS} ms' AND debit.at + interval '${ORDER_SIDES_MS} ms'
    AND amount = debit.amount::numeric AND currency = debit.currency
    AND NOT EXISTS (SELECT FROM payments WHERE transfer_id = capture.transaction_id)
    AND NOT EXISTS (
      SELECT FROM payments WHERE id = capture.payment_id AND rail = 'order' AND is_unsettled AND transfer_id IS NULL
        AND payments.amount::numeric = capture.amount AND payments.currency = capture.currency)
    AND NOT EXISTS (
      SELECT FROM book_rows WHERE transaction_id = capture.transaction_id AND load_id = ANY(${COUNTED_LOADS})
        AND (load_id = 0 OR NOT EXISTS (SELECT FROM book_rows WHERE transaction_id = debit.reference AND load_id = 0)))`;

/** `debits` selects `COLUMNS`, `expected_id` and `acceptance`. */
async function withRecords(sql: Sql, debits: string, parameters: readonly unknown[]): Promise<StoredDebit[]> {
  const rows = await sql.query<Omit<StoredDebit, 'cents'>>(
    `SELECT id AS "findingId", kind, subject, reference, message, ${epochMs('at')} AS at, amount, currency,
       expected_id AS "expectedId", num_nonnulls(acceptance, acceptance -> 'confirmedBy') AS "acceptedBy",
       (SELECT coalesce(json_agg(json_build_object('source', source, 'accounts', string_to_array(accounts, ' '), 'name', name,
           'description', description, 'paymentId', payment_id, 'kind', observations.kind, 'relatedId', related_id,
           'isSameAmount', amount = -debit.amount::numeric AND currency = debit.currency)), '[]')
         FROM observations WHERE transaction_id = reference) AS records,
       EXISTS (SELECT FROM payments WHERE transfer_id = reference) AS "isUnderOurId",
       EXISTS (${STRAY_CAPTURES}) AS "isBesideStrayCapture"
     FROM (${debits}) AS debit`,
    parameters,
  );
  return rows.map((row) => ({ ...row, cents: centsRoundedUp(row.amount) }));
}

export function readDebits(sql: Sql, findingIds: readonly string[]): Promise<StoredDebit[]> {
  return withRecords(sql, `SELECT ${COLUMNS}, expected_id, acceptance FROM findings WHERE id = ANY($1)`, [
    findingIds,
  ]);
}

/** The debits from `since` on that someone accounts for or may expect, and those among `openings`. */
export function readDebitsSince(
  sql: Sql,
  since: number,
  openings: readonly Opening[],
): Promise<StoredDebit[]> {
  const given = openings
    .filter(({ kind }) => ACCOUNTABLE_KINDS.includes(kind))
    .map((opening) => ({ ...opening, id: opening.findingId, at: iso(opening.at) }));
  return withRecords(
    sql,
    `SELECT ${COLUMNS}, expected_id, acceptance FROM findings
     WHERE closed_at IS NULL AND at >= $1 AND kind = ANY($2) AND (expected_id IS NOT NULL OR acceptance IS NOT NULL OR EXISTS (
       SELECT FROM expected_payments WHERE terms ->> 'currency' = currency AND valid_from <= at AND at < ends_at
         AND amount::numeric <= (terms ->> 'maxPerPayment')::numeric))
     UNION ALL
     SELECT ${COLUMNS}, NULL, (SELECT acceptance FROM findings WHERE id = given.id)
     FROM json_to_recordset($3) AS given (id text, kind text, subject text, reference text, message text, at timestamptz,
       amount text, currency text)`,
    [iso(since), ACCOUNTABLE_KINDS, JSON.stringify(given)],
  );
}

/** In the order in which they came into force, so that a new one never takes a debit from an older one. */
export function readExpectations(sql: Sql): Promise<Expectation[]> {
  return sql.query<Expectation>(
    `SELECT id, terms, ${epochMs('valid_from')} AS "from", ${epochMs('ends_at')} AS "to"
     FROM expected_payments WHERE in_force_since IS NOT NULL ORDER BY in_force_since, id`,
  );
}

/** What those of these expected payments that have limits cover from before an instant, oldest first. */
export async function readUses(
  sql: Sql,
  expectations: readonly Pick<Expectation, 'id' | 'terms'>[],
  before: number,
): Promise<Map<string, Use[]>> {
  const ids = expectations.filter(({ terms }) => terms.limits?.length).map(({ id }) => id);
  const rows = await sql.query<{ id: string; at: number; amount: string }>(
    `SELECT expected_id AS id, ${epochMs('at')} AS at, amount FROM findings
     WHERE status = 'expected' AND expected_id = ANY($1) AND at < $2 ORDER BY 2`,
    [ids, iso(before)],
  );
  const uses = new Map(ids.map((id): [string, Use[]] => [id, []]));
  for (const { id, at, amount } of rows) uses.get(id)?.push({ at, cents: centsRoundedUp(amount) });
  return uses;
}
