import { ACCOUNTABLE_KINDS, type AccountedFor, type Finding, type JournalRow } from '#contracts';
import { readValues, type Sql } from '#eventing';
import { ACCOUNTED_FOR } from '../findings/finding-view.js';
import { iso, type Span } from '../spans.js';
import { COUNTED_LOADS } from '../store/book-rows.js';
import { epochMs } from '../store/lists.js';
import type { JournalPlan } from './balance-queries.js';

type FromPayment =
  | 'payment'
  | 'invoice'
  | 'audience'
  | 'intent'
  | 'agent'
  | 'mandate'
  | 'approvers'
  | 'refundedCapture'
  | 'payeeId';

export interface StoredMovement extends Pick<
  JournalRow,
  | FromPayment
  | 'account'
  | 'gross'
  | 'fee'
  | 'currency'
  | 'counterparty'
  | 'paypalId'
  | 'kind'
  | 'status'
  | 'description'
> {
  readonly at: number;
  readonly feeCurrency: string | null;
  /** Whether a statement shows it and search does not. */
  readonly isFileOnly: boolean;
  readonly metadata: Readonly<Record<string, string>> | null;
  readonly documentIds: readonly string[] | null;
  /** Of its finding, if it had no decision. */
  readonly finding: (Pick<Finding, 'kind' | 'status'> & { accountedFor: AccountedFor | null }) | null;
  /** Where PayPal shows something else than was decided: whether people have explained all of it. */
  readonly isDifferenceExplained: boolean | null;
}

const FETCH_ROWS = 1_000;

/** Search first. Of two files, the one that saw how it ended, then one whose fees were kept, then the later import. */
const rankOf = (row: string): string =>
  `(${row}.load_id <> 0, ${row}.state = 'pending', ${row}.fee IS NULL, -${row}.load_id)`;

const ROW = `load_id, transaction_id, amount, currency, kind, state, fee, fee_currency, accounts, name, description, related_id, payment_id`;

/** The rows that change the total balance in the period. Those of search with the keys `$6` do so at the instants `$7`. */
const COUNTED_ROWS = `
  SELECT at, ${ROW} FROM classed_rows
  WHERE load_id = ANY(${COUNTED_LOADS}) AND at >= $1 AND at < $2 AND is_counted AND kind <> 'hold'
    AND (kind <> 'memo' OR stored_kind = 'memo') AND (load_id <> 0 OR search_key <> ALL($6))
  UNION ALL
  SELECT counted_at, ${ROW} FROM unnest($6::text[], $7::timestamptz[]) AS dated (search_key, counted_at)
  JOIN classed_rows USING (search_key) WHERE counted_at >= $1 AND counted_at < $2`;

/**
 * Each movement once, from its best source, in whichever period that dates it. PayPal reuses a payment's id for its hold,
 * which must not hide it.
 */
const IN_BOOKS = `
  SELECT DISTINCT ON (at, transaction_id, amount, currency, kind) at, transaction_id, amount, currency, kind,
    CASE state WHEN 'failed' THEN 'reversed' ELSE state END AS state, fee,
    fee_currency, accounts, name, description, related_id, payment_id, NULL AS own_id, load_id <> 0 AS is_file_only
  FROM (${COUNTED_ROWS}) AS shown
  WHERE NOT EXISTS (
      SELECT FROM classed_rows AS better
      WHERE better.transaction_id = shown.transaction_id AND better.load_id <> shown.load_id
        AND better.amount = shown.amount AND better.currency = shown.currency AND better.load_id = ANY(${COUNTED_LOADS})
        AND ${rankOf('better')} < ${rankOf('shown')}
        AND (better.kind NOT IN ('hold', 'memo') OR (better.load_id = 0 AND shown.kind <> 'payment')))
  ORDER BY at, transaction_id, amount, currency, kind`;

/** Where PayPal's records have a gap, our own word stands in. An order may have been paid from another account. */
const UNCONFIRMED = `
  SELECT at, transfer_id, -amount::numeric, currency, 'payment', 'unconfirmed', -coalesce((fee ->> 'amount')::numeric, 0),
    fee ->> 'currency', account, NULL, NULL, NULL, NULL, id, false
  FROM unnest($3::timestamptz[], $4::timestamptz[]) AS gap (from_at, to_at) JOIN payments ON from_at <= at AND at < to_at
  WHERE decision = 'approved' AND outcome = 'paid' AND rail <> 'order'
    AND NOT EXISTS (SELECT FROM matches WHERE payment_id = id AND is_in_books)`;

const matchedTo = (id: string): string =>
  `(SELECT min(payment_id) FROM matches WHERE transaction_id = ${id})`;

const MOVEMENTS = `
  (SELECT * FROM (${IN_BOOKS}) AS in_books UNION ALL ${UNCONFIRMED}) AS moved
  LEFT JOIN LATERAL (
    SELECT json_build_object('kind', kind, 'status', status, 'accountedFor', ${ACCOUNTED_FOR}) AS finding FROM findings
    WHERE moved.amount < 0 AND subject = moved.transaction_id AND closed_at IS NULL AND kind = ANY($5)
      AND findings.amount::numeric = -moved.amount AND findings.currency = moved.currency LIMIT 1
  ) AS found ON true
  LEFT JOIN LATERAL (
    SELECT * FROM payments WHERE decision = 'approved' AND id = CASE
      WHEN own_id IS NOT NULL THEN own_id
      WHEN moved.kind = 'reversal' THEN coalesce(${matchedTo('moved.related_id')}, ${matchedTo('moved.transaction_id')}, moved.payment_id)
      WHEN moved.amount < 0 AND finding IS NULL THEN ${matchedTo('moved.transaction_id')} END LIMIT 1
  ) AS payment ON true`;

/** The movements of one period. Use it in a transaction with one snapshot. */
export class JournalQueries {
  private readonly parameters: readonly unknown[];

  constructor(
    private readonly sql: Sql,
    period: Span,
    gaps: readonly Span[],
    dates: JournalPlan['dates'],
  ) {
    const ends = [gaps.map(({ from }) => iso(from)), gaps.map(({ to }) => iso(to))];
    const instants = [...dates.values()].map((at) => (at === Infinity ? null : iso(at)));
    this.parameters = [
      iso(period.from),
      iso(period.to),
      ...ends,
      ACCOUNTABLE_KINDS,
      [...dates.keys()],
      instants,
    ];
  }

  /** The most used first. */
  async metadataKeys(limit: number): Promise<string[]> {
    return readValues(
      this.sql,
      `SELECT key FROM ${MOVEMENTS}, jsonb_object_keys(payment.metadata) AS key
       WHERE moved.amount < 0 OR moved.kind = 'reversal' GROUP BY key ORDER BY count(*) DESC, key LIMIT $8`,
      [...this.parameters, limit],
    );
  }

  async *movements(): AsyncGenerator<StoredMovement[]> {
    // A cursor is otherwise planned for its first rows, and all of them are read.
    await this.sql.query('SET LOCAL cursor_tuple_fraction = 1');
    await this.sql.query(
      `DECLARE journal NO SCROLL CURSOR FOR
       SELECT ${epochMs('moved.at')} AS at, moved.amount::text AS gross, moved.fee::text, moved.fee_currency AS "feeCurrency",
         moved.currency, transaction_id AS "paypalId", kind, state AS status, description, finding,
         coalesce(payee_name, substring(accounts FROM '\\S+@\\S+'), nullif(name, ''), nullif(accounts, '')) AS counterparty,
         payment.id AS payment, invoice, audience, intent, agent, mandate_id AS mandate, approver AS approvers,
         capture_id AS "refundedCapture", metadata, document_ids AS "documentIds", is_file_only AS "isFileOnly",
         payee_id AS "payeeId", coalesce(payment.account, substring(accounts FROM '\\S+@\\S+'), nullif(accounts, '')) AS account,
         CASE WHEN payment.id IS NOT NULL THEN (
           SELECT bool_and(status <> 'open') FROM findings
           WHERE subject = payment.id AND reference = moved.transaction_id AND closed_at IS NULL
             AND findings.kind IN ('amount_differs', 'currency_differs', 'payee_differs', 'paid_though_refused')
         ) END AS "isDifferenceExplained"
       FROM ${MOVEMENTS} ORDER BY moved.at, transaction_id, moved.amount, moved.currency, kind`,
      this.parameters,
    );
    for (;;) {
      const rows = await this.sql.query<StoredMovement>(`FETCH ${FETCH_ROWS} FROM journal`);
      if (rows.length === 0) return;
      yield rows;
    }
  }
}
