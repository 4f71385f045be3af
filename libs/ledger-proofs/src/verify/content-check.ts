import type { LedgerRecord } from '../record.js';
import { AccountingAudit } from './accounting-audit.js';
import { faultAt, FaultList } from './faults.js';
import { MoneyAudit } from './money-audit.js';
import { StreamOrder } from './stream-order.js';
import { Writers } from './writers.js';

/** Checks what the records say: who signed them, whether streams are whole, and the money. */
export class ContentCheck {
  readonly writers = new Writers();
  /** Records whose signature fails. They are named even when every hash around them was recomputed. */
  readonly forgeries = new FaultList();
  /** What a missing or altered record would also cause, and so means something only in an unaltered chain. */
  readonly findings = new FaultList();
  private readonly money = new MoneyAudit(this.findings);
  private readonly accounting = new AccountingAudit(this.findings);
  private readonly streams = new StreamOrder(this.findings, (event, place) => {
    this.money.add(event, place);
    this.accounting.add(event, place);
  });
  private readonly unknownKids = new Set<string>();

  add(record: LedgerRecord, line: number): void {
    const { index, kid } = record;
    const place = { index, line };
    const authorship = this.writers.check(record);
    switch (authorship.kind) {
      case 'signed':
        return this.streams.add(authorship.event, place);
      case 'forged':
        return this.forgeries.add(
          faultAt(place, 'edited', `Record ${index} was edited: its writer's signature does not match it.`),
        );
      case 'wrong-writer':
        return this.forgeries.add(
          faultAt(place, 'signature', `Record ${index} is signed by a service that may not write it.`),
        );
      case 'unknown-key': {
        const message = `Record ${index} is the first to be signed by ${kid}, a key that no earlier record announces.`;
        if (!this.unknownKids.has(kid)) this.findings.add(faultAt(place, 'signature', message));
        this.unknownKids.add(kid);
      }
    }
  }

  finish(): { pending: string[]; unchecked: string[] } {
    this.streams.finish();
    const pending = this.money.finish();
    const skipped = this.streams.withheld + this.money.unreadable;
    const unchecked: string[] = [];
    if (skipped > 0)
      unchecked.push(`The money audit left out ${skipped} events that follow a gap or cannot be read.`);
    if (this.accounting.unchecked > 0)
      unchecked.push(
        `${this.accounting.unchecked} debits are recorded as expected under terms that these records do not hold.`,
      );
    const { count, first } = this.money.newer;
    if (count > 0)
      unchecked.push(
        `${count} of the records ${count === 1 ? 'was' : 'were'} written by a newer release of Outlay, beginning with one of type ${JSON.stringify(first.slice(0, 100))}. Their signatures and places were checked, but not what they say, nor the money of the mandates that they belong to. Verify again with that release.`,
      );
    return { pending, unchecked };
  }
}
