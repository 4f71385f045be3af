import { isFreed, type OutlayEvent, type ProposalFacts, type Verdict } from '#contracts';
import {
  BillIndex,
  feeTaken,
  marksOf,
  readInvoiceNumber,
  type Bill,
  type BillState,
  type EarlierBill,
} from '#spending';
import type { Cents } from '#money';
import { sharedBudgetId } from '../budgets/shared-budget.js';
import { Totals, type Charge } from './totals.js';

export type Settling = OutlayEvent<
  'payment.rejected' | 'payment.hold-expired' | 'payment.booked' | 'payment.hold-amended'
>;

export interface Reservation {
  readonly id: string;
  readonly proposal: ProposalFacts;
  readonly bill: Bill;
  readonly feeAllowance: Cents | undefined;
  readonly verdict: Verdict;
  readonly atMs: number;
  readonly budgetIds: readonly string[];
  /** It was judged under the draft, which also chose its budgets. */
  readonly isReplayed: boolean;
}

/** Hundreds of thousands are kept, so the invoice stays text until it is compared, and they share one object for whom they pay. */
interface Filed extends Pick<EarlierBill, 'id' | 'evidenceMark' | 'repeats'> {
  readonly party: Party;
  readonly charge: Charge;
  readonly invoice: string | undefined;
  readonly feeAllowance: Cents | undefined;
  readonly isReplayed: boolean;
  state: BillState;
}

interface Party extends Pick<Bill, 'recipient' | 'payee' | 'rootId' | 'agent'> {
  readonly captureId: string | undefined;
  readonly currency: string;
}

/** One course of events under a mandate: as it was recorded, or as it would have been. */
export class History {
  readonly totals = new Totals();
  private readonly open = new Map<string, Filed>();
  private readonly parties = new Map<string, Party>();

  constructor(private readonly bills?: BillIndex<Filed>) {}

  static withBills(): History {
    return new History(new BillIndex(2 ** 20));
  }

  reserve({ id, proposal, bill, feeAllowance, verdict, atMs, budgetIds, isReplayed }: Reservation): void {
    const { captureId, invoice, currency } = proposal;
    const { recipient, payee, rootId, agent, cents, evidenceMark, repeats } = bill;
    const key = JSON.stringify([recipient, payee, captureId, currency]);
    const party = this.parties.get(key) ?? { recipient, payee, rootId, agent, captureId, currency };
    this.parties.set(key, party);
    const charge = this.totals.add(
      budgetIds,
      { cents, feeCents: feeAllowance ?? 0n, atMs, isUnattended: verdict === 'ALLOW' },
      party,
    );
    const filed: Filed = {
      id,
      evidenceMark,
      repeats,
      party,
      charge,
      invoice,
      feeAllowance,
      isReplayed,
      state: 'counted',
    };
    this.bills?.add(filed, marksOf(bill, 'counted'));
    this.open.set(id, filed);
  }

  /** A payment that nothing will ever be recorded for counts as paid. */
  close(id: string): void {
    this.open.delete(id);
  }

  /** Those that may resemble the bill, and any with these ids. */
  near(bill: Bill, ids: readonly string[]): EarlierBill[] {
    const found = new Set([
      ...(this.bills?.near(bill) ?? []),
      ...ids.flatMap((id) => this.bills?.get(id) ?? []),
    ]);
    return [...found].map(({ id, party, charge, invoice, evidenceMark, repeats, state }) => ({
      ...party,
      id,
      cents: charge.cents,
      decidedAtMs: charge.atMs,
      invoice: readInvoiceNumber(invoice),
      evidenceMark,
      repeats,
      state,
    }));
  }

  /** PayPal's outcome is taken as it was. A person's answer is taken only where a person would still have been asked. */
  settle(event: Settling): void {
    const { type, data } = event;
    const filed = this.open.get(data.paymentId);
    if (!filed) return;
    const { charge, party, feeAllowance = 0n } = filed;
    if (type === 'payment.hold-amended') {
      const added = data.budgets.map(({ name }) => sharedBudgetId(name));
      if (!filed.isReplayed) this.totals.extend(charge, added, party);
    } else if (type === 'payment.booked') {
      const { status, fee } = data.outcome;
      this.totals.set(
        charge,
        !isFreed(status),
        feeTaken(feeAllowance, fee, party.currency, status === 'paid'),
      );
      filed.state = isFreed(status) ? 'freed' : 'counted';
      if (status === 'paid') this.close(data.paymentId);
    } else {
      if (!charge.isUnattended) {
        this.totals.set(charge, false);
        filed.state = isByPerson(event) ? 'rejected' : 'freed';
      }
      this.close(data.paymentId);
    }
  }
}

const isByPerson = ({ type, data }: Settling): boolean =>
  type === 'payment.rejected' && !data.breaches?.length && data.review.by.role !== 'agent';
