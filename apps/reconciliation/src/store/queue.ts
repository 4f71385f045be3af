import { columnsNamed, countOf, type Sql } from '#eventing';
import { isoSpan, type Span } from '../spans.js';

/** A payment or PayPal transaction to judge again. While one with `at` waits, no period that holds `at` is verified. */
export interface QueueItem {
  readonly subject: string;
  readonly at?: string | undefined;
  readonly awaits?: 'catch_up' | 'outcome';
}

/** Call it in the transaction that changes the subject's records. */
export async function enqueue(tx: Sql, items: readonly QueueItem[]): Promise<void> {
  if (items.length === 0) return;
  await tx.query(
    'INSERT INTO queue (subject, at, awaits) SELECT * FROM unnest($1::text[], $2::timestamptz[], $3::text[])',
    columnsNamed(items, 'subject', 'at', 'awaits'),
  );
}

/** When coverage changes, so does whether a payment that PayPal's books lack is absent or just not seen yet. */
export async function enqueueUnconfirmed(tx: Sql, span: Span): Promise<void> {
  const { from, to } = isoSpan(span);
  await tx.query(
    `INSERT INTO queue (subject, at)
     SELECT id, at FROM payments LEFT JOIN matches ON payment_id = id
     WHERE at >= $1 AND decided_at < $2::timestamptz + interval '1 hour' AND outcome = 'paid' AND rail <> 'order'
       AND is_in_books IS NOT TRUE`,
    [from, to],
  );
}

export const countWaiting = (sql: Sql, { from, to }: Span): Promise<number> =>
  countOf(sql, '(SELECT DISTINCT subject FROM queue WHERE at >= $1 AND at < $2) AS waiting', [
    new Date(from),
    new Date(to),
  ]);
