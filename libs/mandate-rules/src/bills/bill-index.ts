import { SEARCH_LIMIT, searchesFor, type Bill, type EarlierBill, type Mark, type Search } from './bill.js';

/** Bills in memory, filed as the database files them. */
export class BillIndex<Entry extends Pick<EarlierBill, 'id' | 'state' | 'evidenceMark'>> {
  /** Oldest first. Most marks have one bill, which takes no array. */
  private readonly byMark = new Map<Mark, Entry | Entry[]>();
  private readonly byId = new Map<string, Entry>();

  add(entry: Entry, marks: readonly Mark[]): void {
    this.byId.set(entry.id, entry);
    for (const mark of entry.evidenceMark === undefined ? marks : [...marks, entry.evidenceMark]) {
      const filed = this.byMark.get(mark);
      if (Array.isArray(filed)) filed.push(entry);
      else this.byMark.set(mark, filed ? [filed, entry] : entry);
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
      const filed = this.byMark.get(mark) ?? [];
      const entries = Array.isArray(filed) ? filed : [filed];
      for (let at = entries.length - 1, wanted = limit; at >= 0 && wanted > 0; at--) {
        const entry = entries[at] as Entry;
        if (entry.state === 'freed' || !accepts(entry)) continue;
        found.add(entry);
        if (entry.state !== 'rejected') wanted--;
      }
    }
    return [...found];
  }
}
