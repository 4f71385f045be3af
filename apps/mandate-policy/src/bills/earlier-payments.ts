import { timeOfId } from '#contracts';
import type { Sql } from '#eventing';
import {
  BillIndex,
  billTo,
  marksOf,
  resemblancesOf,
  SEARCH_LIMIT,
  searchesFor,
  type Bill,
  type Comparison,
  type EarlierBill,
  type Mark,
  type Resemblance,
  type Search,
} from '#spending';
import { BILL_COLUMNS, billOf, billStateOf, type BillRow } from './bill-rows.js';

export interface StoredBill extends EarlierBill {
  readonly row: BillRow;
}

export const storedBillOf = (row: BillRow, evidenceMark?: Mark): StoredBill => ({
  ...billOf(row),
  id: row.id,
  decidedAtMs: timeOfId(row.id),
  state: billStateOf(row),
  evidenceMark,
  row,
});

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

/** The payments, under any mandate, that may be for one of some bills. */
export class EarlierPayments {
  private readonly index = new BillIndex<StoredBill>();
  /** For each bill: it, and the same for each linked account, with what each is searched by. */
  private readonly searches = new Map<Bill, (readonly [Bill, readonly Search[]])[]>();

  /** To decide by it, hold the locks of the bills' recipients. */
  static async read(sql: Sql, bills: readonly Bill[], past?: Past): Promise<EarlierPayments> {
    const read = new EarlierPayments();
    await read.search(
      sql,
      bills.map((bill) => [bill, bill]),
      past,
    );
    return read;
  }

  /** Looks among the payments to each bill's linked accounts too. Few have any, and only they cost a statement. */
  async searchLinked(sql: Sql, linkedTo: (recipient: string) => readonly string[]): Promise<void> {
    await this.search(
      sql,
      [...this.searches.keys()].flatMap((bill) =>
        linkedTo(bill.recipient).map((recipient) => [bill, billTo(recipient, bill)] as const),
      ),
    );
  }

  private async search(
    sql: Sql,
    wanted: readonly (readonly [of: Bill, as: Bill])[],
    past?: Past,
  ): Promise<void> {
    if (wanted.length === 0) return;
    const limits = new Map<Mark, number>();
    for (const [bill, sought] of wanted) {
      const searches = searchesFor(sought);
      this.searches.set(bill, [...(this.searches.get(bill) ?? []), [sought, searches]]);
      for (const { mark, limit } of searches) limits.set(mark, Math.max(limit, limits.get(mark) ?? 0));
    }
    const bills = wanted.map(([, sought]) => sought);
    const rows = await sql.query<BillRow & { marks: string[] | null; evidence_mark: string | null }>(SEARCH, [
      [...limits.keys()],
      [...limits.values()].map((limit) => (past ? Math.max(limit, PAST_LIMIT) : limit)),
      [...new Set(bills.flatMap(({ evidenceMark }) => evidenceMark ?? []))],
      bills.flatMap(({ repeats }) => repeats ?? []),
      past?.beforeId ?? '~',
      past?.outsideRootId ?? '',
    ]);
    for (const { marks, evidence_mark: evidence, ...row } of rows)
      this.index.add(
        this.index.get(row.id) ?? storedBillOf(row, evidence === null ? undefined : Number(evidence)),
        marks?.map(Number) ?? [],
      );
  }

  /** A decision is an earlier payment for the rest of its own batch. */
  add(row: BillRow, bill: Bill): void {
    this.index.add(
      { ...bill, id: row.id, decidedAtMs: timeOfId(row.id), state: billStateOf(row), row },
      marksOf(bill, 'counted'),
    );
  }

  near(bill: Bill, accepts?: (earlier: StoredBill) => boolean): StoredBill[] {
    const sought = this.searches.get(bill) ?? [[bill, undefined]];
    return [...new Set(sought.flatMap(([each, searches]) => this.index.near(each, searches, accepts)))];
  }

  /** `ownId` is the bill's own payment, if it has one. */
  resembling(bill: Bill, comparison: Comparison, ownId?: string): Resemblance<StoredBill>[] {
    return resemblancesOf(
      bill,
      this.near(bill, ({ id }) => id !== ownId),
      comparison,
    );
  }
}
