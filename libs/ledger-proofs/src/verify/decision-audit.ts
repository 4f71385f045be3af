import { isFreed, type EventData, type OutlayEvent } from '#contracts';
import { centsRoundedUp, type Cents } from '#money';
import { ApprovalAudit, isPerson } from './approval-audit.js';
import { BillAudit } from './bill-audit.js';
import { foldInvoice, keyOf, recipientOf } from './bill-keys.js';
import { Budgets } from './budgets.js';
import { allowanceOf, isCurrent, type Reservation } from './caps.js';
import type { Decided, DecidedPayments } from './decided.js';
import type { FaultList, Place } from './faults.js';
import { digestOf } from './sending-audit.js';
import { SharedBudgetAudit } from './shared-budget-audit.js';

export type Reserving = OutlayEvent<'payment.approved' | 'payment.held'>;
type Outcome = EventData<'payment.booked'>['outcome'];

const ONE_APPROVER = { above: '0', count: 1 };
const NO_ALLOWANCE = "reserves nothing for PayPal's fee";

const lacksAllowance = ({ instruction, feeAllowance }: Reservation): boolean =>
  instruction.rail === 'payout' && feeAllowance === undefined;

/** What a payment takes beside its amount, once PayPal has answered. */
function feeAfter({ status, fee }: Outcome, allowance: Cents, currency: string | undefined): Cents {
  if (fee === undefined || fee.currency !== currency) return allowance;
  const charged = centsRoundedUp(fee.amount);
  return status === 'paid' || charged > allowance ? charged : allowance;
}

function billOf({
  agent,
  proposal,
  instruction,
}: Reservation): Pick<Decided, 'hasInvoice' | 'invoice' | 'alike' | 'repeats'> {
  const [recipient, number] = [recipientOf(instruction), foldInvoice(proposal.invoice)];
  return {
    hasInvoice: proposal.invoice !== undefined,
    invoice: number === undefined ? '' : keyOf(recipient, number),
    alike: keyOf(agent, recipient, String(centsRoundedUp(instruction.amount))),
    repeats: proposal.repeats === undefined ? '' : keyOf(proposal.repeats),
  };
}

/** Follows each payment from its decision to its end, and holds the decision to the rules of its time. */
export class DecisionAudit {
  readonly budgets = new Budgets();
  readonly approvals = new ApprovalAudit();
  readonly shared: SharedBudgetAudit;
  readonly bills: BillAudit;

  constructor(
    faults: FaultList,
    private readonly payments: DecidedPayments,
  ) {
    this.shared = new SharedBudgetAudit(faults);
    this.bills = new BillAudit(faults, payments);
  }

  /** Gives what the event breaches, as phrases. */
  reserve(event: Reserving, place: Place): string[] {
    const key = keyOf(event.data.paymentId);
    const before = this.payments.get(key);
    const isRelease = before?.stage === 'held' && before.transfer === digestOf(event.data.instruction);
    if (event.type === 'payment.approved' && isRelease) return this.release(key, before, event.data);
    return [
      ...this.decide(key, event, place),
      ...(before ? ['decides a payment that was decided otherwise before'] : []),
    ];
  }

  endHold(data: EventData<'payment.rejected' | 'payment.hold-expired'>): void {
    const { paymentId } = data;
    const key = keyOf(paymentId);
    const before = this.payments.get(key);
    this.approvals.end(paymentId);
    this.shared.settle(paymentId, 'rejected');
    if (!before) return;
    const after = this.change(key, before, { stage: 'refused', isCounted: false, wasFreed: true });
    if ('review' in data && !data.breaches?.length && isPerson(data.review.by) && before.stage === 'held')
      this.bills.addRejected(paymentId, key, after);
  }

  /** Returns whether the payment was approved. */
  book({ paymentId, outcome }: EventData<'payment.booked'>): boolean {
    const key = keyOf(paymentId);
    const before = this.payments.get(key);
    if (!before || before.transfer === '') return false;
    const after = this.change(key, before, {
      isCounted: !isFreed(outcome.status),
      isPaid: before.isPaid || outcome.status === 'paid',
      wasFreed: before.wasFreed || isFreed(outcome.status),
      fee: feeAfter(outcome, before.allowance, this.budgets.currencyOf(before.account)),
    });
    this.shared.settle(paymentId, outcome.status, after.fee);
    if (after.isPaid && !before.isPaid && !after.wasFreed) this.bills.addPaid(paymentId, key, after);
    return before.stage === 'approved';
  }

  private decide(key: string, { data, time, streamposition }: Reserving, place: Place): string[] {
    const { paymentId, instruction } = data;
    const [timeMs, cents, allowance] = [
      Date.parse(time),
      centsRoundedUp(instruction.amount),
      allowanceOf(data),
    ];
    const wasHeld = 'expiresAt' in data;
    const { breaches, tiers, ...counted } = this.budgets.reserve(data, timeMs);
    if (isCurrent(data) && lacksAllowance(data)) breaches.push(NO_ALLOWANCE);
    breaches.push(...this.shared.charge(data, timeMs, place));
    if (wasHeld)
      this.approvals.require(paymentId, [
        ...tiers,
        ...(data.tiers ?? []),
        ...(isCurrent(data) ? [ONE_APPROVER] : []),
      ]);
    else if (tiers[0]) breaches.push(`asks no person, though it passes ${tiers[0].above}`);
    this.payments.set(key, {
      stage: wasHeld ? 'held' : 'approved',
      isCounted: true,
      isPaid: false,
      wasFreed: false,
      wasHeld,
      isCurrent: isCurrent(data),
      position: streamposition,
      timeMs,
      cents,
      allowance,
      fee: allowance,
      transfer: digestOf(instruction),
      ...place,
      ...counted,
      ...billOf(data),
    });
    return breaches;
  }

  /** A hold's last approval is held to the terms in force by then too. A hold of an earlier release gets its allowance now. */
  private release(key: string, hold: Decided, data: EventData<'payment.approved'>): string[] {
    const { paymentId, proposal, instruction, review } = data;
    const allowance = hold.isCurrent ? hold.allowance : allowanceOf(data);
    this.change(key, hold, { stage: 'approved', allowance, fee: allowance });
    this.approvals.require(paymentId, this.budgets.tiersAbove(proposal.mandateId, instruction.amount));
    this.approvals.give(paymentId, review);
    const isLate = !hold.isCurrent && this.budgets.isUnderCurrentRules(proposal.mandateId);
    return [
      ...this.approvals.end(paymentId),
      ...this.budgets.payeeBreaches(data),
      ...(isLate && lacksAllowance(data) ? [NO_ALLOWANCE] : []),
    ];
  }

  private change(key: string, before: Decided, changes: Partial<Decided>): Decided {
    const after = { ...before, ...changes };
    this.budgets.change(before, after);
    this.payments.set(key, after);
    return after;
  }
}
