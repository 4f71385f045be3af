import type { Sql } from '#eventing';
import {
  billTo,
  EarlierBills,
  SEARCH_LIMIT,
  storedBillOf,
  type Accounts,
  type Bill,
  type BillRow,
  type Mark,
} from '#spending';
import { BILL_COLUMNS } from './bill-rows.js';

/** For a replay, which keeps its own mandate's payments itself. */
export interface Past {
  readonly beforeId: string;
  readonly outsideRootId: string;
}

/** A replay asks for many proposals at once, and the newest payments may be later than some of them. */
const PAST_LIMIT = 8;

/** Each search is one descent of an index, so it costs the same however many payments there are. */
const SEARCH = `
  SELECT marks, payment.*, (SELECT evidence_mark FROM proposal_texts WHERE payment_id = found.id) AS evidence_mark
  FROM (
    SELECT id, array_agg(mark) FILTER (WHERE mark IS NOT NULL) AS marks FROM (
      SELECT hit.id, search.mark FROM unnest($1::bigint[], $2::int[]) AS search (mark, wanted), LATERAL (
        SELECT payment_id AS id FROM bill_marks WHERE mark = search.mark AND payment_id < $5 ORDER BY payment_id DESC LIMIT search.wanted
      ) AS hit
      UNION ALL
      SELECT hit.id, NULL FROM unnest($3::bigint[]) AS search (mark), LATERAL (
        SELECT payment_id AS id FROM proposal_texts WHERE evidence_mark = search.mark AND payment_id || '' < $5
        ORDER BY payment_id || '' DESC LIMIT ${SEARCH_LIMIT}
      ) AS hit
      UNION ALL
      SELECT id COLLATE "C", NULL FROM unnest($4::text[]) AS id
    ) AS hits GROUP BY id
  ) AS found, LATERAL (SELECT ${BILL_COLUMNS} FROM payments WHERE id = found.id OFFSET 0) AS payment
  WHERE recipient IS NOT NULL AND stream <> $6 ORDER BY found.id`;

/** To decide by them, guard the bills' recipients. */
export function readEarlierBills(sql: Sql, bills: readonly Bill[], past?: Past): Promise<EarlierBills> {
  return search(
    sql,
    new EarlierBills(),
    bills.map((bill) => [bill, bill]),
    past,
  );
}

/** Adds the payments to each bill's linked accounts. Few have any, and only they cost a statement. */
export function readLinkedBills(
  sql: Sql,
  earlier: EarlierBills,
  bills: readonly Bill[],
  accounts: Accounts,
): Promise<EarlierBills> {
  return search(
    sql,
    earlier,
    bills.flatMap((bill) => accounts.linkedTo(bill.recipient).map((to) => [bill, billTo(to, bill)] as const)),
  );
}

async function search(
  sql: Sql,
  earlier: EarlierBills,
  wanted: readonly (readonly [of: Bill, as: Bill])[],
  past?: Past,
): Promise<EarlierBills> {
  if (wanted.length === 0) return earlier;
  const limits = new Map<Mark, number>();
  for (const [bill, sought] of wanted)
    for (const { mark, limit } of earlier.seek(bill, sought))
      limits.set(mark, Math.max(limit, limits.get(mark) ?? 0));
  const bills = wanted.map(([, sought]) => sought);
  const rows = await sql.query<BillRow & { marks: string[] | null; evidence_mark: string | null }>(SEARCH, [
    [...limits.keys()],
    [...limits.values()].map((limit) => (past ? Math.max(limit, PAST_LIMIT) : limit)),
    [...new Set(bills.flatMap(({ evidenceMark }) => evidenceMark ?? []))],
    bills.flatMap(({ repeats }) => repeats ?? []),
    past?.beforeId ?? '~',
    past?.outsideRootId ?? '',
  ]);
  const { index } = earlier;
  for (const { marks, evidence_mark: evidence, ...row } of rows)
    index.add(
      index.get(row.id) ?? storedBillOf(row, evidence === null ? undefined : Number(evidence)),
      marks?.map(Number) ?? [],
    );
  return earlier;
}
