import { SEARCH_LIMIT, searchesFor, type Bill, type EarlierBill, type Mark, type Search } from './bill.js';

/** Bills in memory, filed as the database files them. */
export class BillIndex<Entry extends Pick<EarlierBill, 'id' | 'state' | 'evidenceMark'>> {
  // A backtest files millions of marks, so they are chained through flat arrays, at a third of what a `Map` takes.
  private readonly marks: Mark[] = [0];
  private readonly entries: (Entry | undefined)[] = [undefined];
  /** For each place, the place before it in its bucket. Place 0 ends a chain. */
  private readonly previous: number[] = [0];
  private readonly newest: Int32Array;
  private readonly byId = new Map<string, Entry>();

  constructor(buckets = 4_096) {
    this.newest = new Int32Array(buckets);
  }

  /** Oldest first. */
  add(entry: Entry, marks: readonly Mark[]): void {
    this.byId.set(entry.id, entry);
    for (const mark of entry.evidenceMark === undefined ? marks : [...marks, entry.evidenceMark]) {
      const bucket = mark % this.newest.length;
      this.previous.push(this.newest[bucket] ?? 0);
      this.entries.push(entry);
      this.newest[bucket] = this.marks.push(mark) - 1;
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
    const repeated = this.byId.get(repeats);
    const found = new Set(repeated && accepts(repeated) ? [repeated] : []);
    const byEvidence = evidenceMark === undefined ? [] : [{ mark: evidenceMark, limit: SEARCH_LIMIT }];
    for (const { mark, limit } of [...searches, ...byEvidence]) {
      let wanted = limit;
      for (
        let at = this.newest[mark % this.newest.length] ?? 0;
        at > 0 && wanted > 0;
        at = this.previous[at] ?? 0
      ) {
        const entry = this.entries[at] as Entry;
        if (this.marks[at] !== mark || entry.state === 'freed' || !accepts(entry)) continue;
        found.add(entry);
        if (entry.state !== 'rejected') wanted--;
      }
    }
    return [...found];
  }
}
