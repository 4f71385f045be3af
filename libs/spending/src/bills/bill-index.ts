import { SEARCH_LIMIT, searchesFor, type Bill, type EarlierBill, type Mark, type Search } from './bill.js';

/** Bills in memory, filed as the database files them. */
export class BillIndex<Entry extends Pick<EarlierBill, 'id' | 'state' | 'evidenceMark'>> {
  /**
   * Three numbers for each filing: its mark, its entry's index, and where the filing before it in its bucket is, or 0. A backtest
   * files millions of marks, and here they take a fifth of what a `Map` would, outside the garbage collector's heap.
   */
  private filings = new Float64Array(3 * 256);
  private end = 3;
  private readonly newest: Int32Array;
  private readonly entries: Entry[] = [];
  private readonly byId = new Map<string, Entry>();

  constructor(buckets = 512) {
    this.newest = new Int32Array(buckets);
  }

  /** Oldest first. */
  add(entry: Entry, marks: readonly Mark[]): void {
    this.byId.set(entry.id, entry);
    const index = this.entries.push(entry) - 1;
    for (const mark of entry.evidenceMark === undefined ? marks : [...marks, entry.evidenceMark]) {
      const { filings, newest, end } = this;
      if (end === filings.length) (this.filings = new Float64Array(2 * end)).set(filings);
      this.filings.set([mark, index, newest[mark % newest.length] ?? 0], end);
      newest[mark % newest.length] = end;
      this.end += 3;
    }
  }

  get(id: string): Entry | undefined {
    return this.byId.get(id);
  }

  /** Those that may resemble the bill. */
  near(
    bill: Bill,
    searches: readonly Search[] = searchesFor(bill),
    accepts: (entry: Entry) => boolean = () => true,
  ): Entry[] {
    const { evidenceMark, repeats = '' } = bill;
    const { filings, newest } = this;
    const repeated = this.byId.get(repeats);
    const found = new Set(repeated && accepts(repeated) ? [repeated] : []);
    const byEvidence = evidenceMark === undefined ? [] : [{ mark: evidenceMark, limit: SEARCH_LIMIT }];
    for (const { mark, limit } of [...searches, ...byEvidence]) {
      // A bill that was read from the database while it was still in memory is filed twice, and counts once.
      const counted = new Set<Entry>();
      for (
        let at = newest[mark % newest.length] ?? 0;
        at > 0 && counted.size < limit;
        at = filings[at + 2] ?? 0
      ) {
        const entry = this.entries[filings[at + 1] ?? 0] as Entry;
        if (filings[at] !== mark || entry.state === 'freed' || !accepts(entry)) continue;
        found.add(entry);
        if (entry.state !== 'rejected') counted.add(entry);
      }
    }
    return [...found];
  }
}
