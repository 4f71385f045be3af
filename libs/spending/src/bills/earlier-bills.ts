import { timeOfId } from '#contracts';
import { billOf, billStateOf, type BillRow } from '../payment.js';
import { BillIndex } from './bill-index.js';
import { marksOf, searchesFor, type Bill, type EarlierBill, type Mark, type Search } from './bill.js';
import { resemblancesOf, type Comparison, type Resemblance } from './resemblance.js';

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

/** The payments, under any mandate, that may be for one of some bills. */
export class EarlierBills {
  readonly index: BillIndex<StoredBill> = new BillIndex();
  /** For each bill: it, and the same for each linked account, with what each is searched by. */
  private readonly searches = new Map<Bill, (readonly [Bill, readonly Search[]])[]>();

  /** Has `near` look for `sought` whenever it is asked about `bill`, and says what to search history by. */
  seek(bill: Bill, sought: Bill): Search[] {
    const searches = searchesFor(sought);
    this.searches.set(bill, [...(this.searches.get(bill) ?? []), [sought, searches]]);
    return searches;
  }

  /** For a payment that was decided since history was read. Its evidence's mark is in no event. */
  add(row: BillRow, bill: Bill): void {
    this.index.add(
      this.index.get(row.id) ?? {
        ...bill,
        id: row.id,
        decidedAtMs: timeOfId(row.id),
        state: billStateOf(row),
        row,
      },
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
