import { storedBillOf, type Bill, type BillRow, type EarlierBill, type EarlierBills } from '#spending';
import type { Sql } from '#eventing';
import { readEarlierBills } from '../bills/earlier-payments.js';
import { readReferenced } from '../bills/references.js';
import { idFloor } from '../ids.js';
import { breachesIn, concernsIn, type Elsewhere, type Recorded } from './case.js';

/** Other mandates' payments that bear on a page of proposals. */
export class OtherMandates {
  private constructor(
    private readonly today: EarlierBills,
    private readonly referenced: ReadonlyMap<string, BillRow>,
  ) {}

  static async read(sql: Sql, events: readonly Recorded[], bills: readonly Bill[]): Promise<OtherMandates> {
    const lastMs = Math.max(0, ...events.map(({ time }) => Date.parse(time)));
    return new OtherMandates(
      await readEarlierBills(sql, bills, {
        beforeId: idFloor('pay', lastMs + 1),
        outsideRootId: events[0]?.streamid ?? '',
      }),
      await readReferenced(
        sql,
        events.flatMap(({ data }) => data.resembles ?? []),
      ),
    );
  }

  near(bill: Bill, event: Recorded): Elsewhere {
    const { data, time } = event;
    const reasons = [...breachesIn(event), ...concernsIn(event)].map(({ reason }) => reason);
    // What a person has rejected since was a hold then.
    const wereLive =
      !reasons.includes('rejected_before') && reasons.some((reason) => reason.endsWith('duplicate'));
    const recorded = (data.resembles ?? []).flatMap(({ idHash }): EarlierBill[] => {
      const row = this.referenced.get(idHash);
      if (!row || row.stream === bill.rootId) return [];
      const earlier = storedBillOf(row);
      return [{ ...earlier, state: earlier.state === 'rejected' && !wereLive ? 'rejected' : 'counted' }];
    });
    const today = this.today.near(
      bill,
      ({ id, decidedAtMs }) => decidedAtMs < Date.parse(time) && !recorded.some((each) => each.id === id),
    );
    const referenced = (data.resembles ?? []).flatMap(({ kind, idHash }) => {
      const row = this.referenced.get(idHash);
      return row
        ? [{ id: row.id, recipient: row.recipient ?? '', hadSameEvidence: kind === 'same_evidence' }]
        : [];
    });
    // What an allowed payment repeated counted then, whatever has become of it.
    const counted = (each: EarlierBill): EarlierBill =>
      each.id === bill.repeats && 'instruction' in data ? { ...each, state: 'counted' } : each;
    return { recorded, today: today.map(counted), referenced };
  }
}
