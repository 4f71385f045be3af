import { isFreed, type OutlayEvent, type ProposalFacts, type Verdict } from '#contracts';
import { directoryInvoiceKeyOf, invoiceKeyOf } from '#mandate-rules';
import { toCents } from '#money';
import { sharedBudgetId } from '../budgets/shared-budget.js';
import { Totals, type Charge } from './totals.js';

export type Settling = OutlayEvent<
  'payment.rejected' | 'payment.hold-expired' | 'payment.booked' | 'payment.hold-amended'
>;

interface Open {
  readonly charge: Charge;
  readonly verdict: Verdict;
  readonly proposal: Pick<ProposalFacts, 'payee' | 'captureId'>;
  readonly isReplayed: boolean;
}

export interface Reservation {
  readonly id: string;
  readonly proposal: ProposalFacts;
  readonly verdict: Verdict;
  readonly atMs: number;
  readonly budgetIds: readonly string[];
  readonly isOfDirectory: boolean;
  /** It was judged under the draft, which also chose its budgets. */
  readonly isReplayed: boolean;
}

const invoiceKeysOf = (proposal: ProposalFacts, isOfDirectory: boolean): string[] =>
  proposal.invoice === undefined
    ? []
    : [
        `root ${invoiceKeyOf(proposal)}`,
        ...(isOfDirectory ? [`directory ${directoryInvoiceKeyOf(proposal)}`] : []),
      ];

/** One course of events under a mandate: as it was recorded, or as it would have been. */
export class History {
  readonly totals = new Totals();
  private readonly open = new Map<string, Open>();
  private readonly invoices = new Map<string, Charge[]>();

  reserve({ id, proposal, verdict, atMs, budgetIds, isOfDirectory, isReplayed }: Reservation): void {
    const { payee, captureId, amount } = proposal;
    const charge = this.totals.add(budgetIds, toCents(amount), atMs, proposal);
    this.open.set(id, { charge, verdict, proposal: { payee, captureId }, isReplayed });
    for (const key of invoiceKeysOf(proposal, isOfDirectory))
      this.invoices.set(key, [...(this.invoices.get(key) ?? []), charge]);
  }

  /** A payment that nothing will ever be recorded for counts as paid. */
  close(id: string): void {
    this.open.delete(id);
  }

  holdsInvoice(proposal: ProposalFacts, isOfDirectory: boolean): boolean {
    return invoiceKeysOf(proposal, isOfDirectory).some((key) =>
      this.invoices.get(key)?.some(({ isCounted }) => isCounted),
    );
  }

  /** PayPal's outcome is taken as it was. A person's answer is taken only where a person would still have been asked. */
  settle({ type, data }: Settling): void {
    const open = this.open.get(data.paymentId);
    if (!open) return;
    if (type === 'payment.hold-amended') {
      if (!open.isReplayed)
        this.totals.extend(
          open.charge,
          data.budgets.map(({ name }) => sharedBudgetId(name)),
          open.proposal,
        );
    } else if (type === 'payment.booked') {
      this.totals.set(open.charge, !isFreed(data.outcome.status));
      if (data.outcome.status === 'paid') this.close(data.paymentId);
    } else {
      this.totals.set(open.charge, open.verdict !== 'HOLD');
      this.close(data.paymentId);
    }
  }
}
