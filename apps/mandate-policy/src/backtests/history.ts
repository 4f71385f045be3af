import { isFreed, type OutlayEvent, type ProposalFacts, type Verdict } from '#contracts';
import {
  BillIndex,
  feeTaken,
  marksOf,
  readInvoiceNumber,
  type Bill,
  type BillState,
  type EarlierBill,
  type Target,
} from '#mandate-rules';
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

/** Hundreds of thousands are kept, so the invoice stays text until it is compared. */
interface Filed extends Omit<EarlierBill, 'invoice' | 'state'> {
  readonly invoice: string | undefined;
  state: BillState;
}

interface Open extends Pick<Reservation, 'verdict' | 'isReplayed' | 'feeAllowance'> {
  readonly charge: Charge;
  readonly filed: Filed;
  readonly target: Target;
  readonly currency: string;
}

/** One course of events under a mandate: as it was recorded, or as it would have been. */
export class History {
  readonly totals = new Totals();
  private readonly open = new Map<string, Open>();

  constructor(private readonly bills?: BillIndex<Filed>) {}

  static withBills(): History {
    return new History(new BillIndex());
  }

  reserve({ id, proposal, bill, feeAllowance, verdict, atMs, budgetIds, isReplayed }: Reservation): void {
    const { payee, captureId, invoice, currency } = proposal;
    const target = { payee, captureId, recipient: bill.recipient };
    const charged = {
      cents: bill.cents,
      feeCents: feeAllowance ?? 0n,
      atMs,
      isUnattended: verdict === 'ALLOW',
    };
    const charge = this.totals.add(budgetIds, charged, target);
    const filed: Filed = { ...bill, invoice, id, decidedAtMs: atMs, state: 'counted' };
    this.bills?.add(filed, marksOf(bill, 'counted'));
    this.open.set(id, { charge, filed, target, currency, verdict, isReplayed, feeAllowance });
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
    return [...found].map((filed) => ({ ...filed, invoice: readInvoiceNumber(filed.invoice) }));
  }

  /** PayPal's outcome is taken as it was. A person's answer is taken only where a person would still have been asked. */
  settle(event: Settling): void {
    const { type, data } = event;
    const open = this.open.get(data.paymentId);
    if (!open) return;
    const { charge, filed, feeAllowance = 0n } = open;
    if (type === 'payment.hold-amended') {
      const added = data.budgets.map(({ name }) => sharedBudgetId(name));
      if (!open.isReplayed) this.totals.extend(charge, added, open.target);
    } else if (type === 'payment.booked') {
      const { status, fee } = data.outcome;
      this.totals.set(
        charge,
        !isFreed(status),
        feeTaken(feeAllowance, fee, open.currency, status === 'paid'),
      );
      filed.state = isFreed(status) ? 'freed' : 'counted';
      if (status === 'paid') this.close(data.paymentId);
    } else {
      if (open.verdict === 'HOLD') {
        this.totals.set(charge, false);
        filed.state = isByPerson(event) ? 'rejected' : 'freed';
      }
      this.close(data.paymentId);
    }
  }
}

const isByPerson = ({ type, data }: Settling): boolean =>
  type === 'payment.rejected' && !data.breaches?.length && data.review.by.role !== 'agent';
