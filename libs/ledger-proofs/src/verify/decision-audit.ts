import { isFreed, type EventData, type OutlayEvent } from '#contracts';
import { centsRoundedUp, type Cents } from '#money';
import { ApprovalAudit, isPerson, ONE_APPROVER } from './approval-audit.js';
import { BillAudit } from './bill-audit.js';
import { foldInvoice, keyOf, recipientOf } from './bill-keys.js';
import { Budgets } from './budgets.js';
import { allowanceOf, dueMsOf, isCurrent, totalOf, type Reservation } from './caps.js';
import type { Decided, DecidedPayments } from './decided.js';
import type { FaultList, Place } from './faults.js';
import { RunAudit } from './run-audit.js';
import { digestOf } from './sending-audit.js';
import { SharedBudgetAudit } from './shared-budget-audit.js';

export type Reserving = OutlayEvent<'payment.approved' | 'payment.scheduled' | 'payment.held'>;
type Following = OutlayEvent<'payment.approved' | 'payment.scheduled'>;
type Outcome = EventData<'payment.booked'>['outcome'];

const STAGE_AFTER = {
  'payment.held': 'held',
  'payment.scheduled': 'scheduled',
  'payment.approved': 'approved',
} as const;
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

/** A refund has no account, so its capture is compared as well. */
const isSamePayment = ({ transfer, alike }: Decided, data: Reservation): boolean =>
  transfer === digestOf(data.instruction) && alike === billOf(data).alike;

const earliness = ({ dueMs }: Decided, { type, time }: Following): string[] =>
  type === 'payment.approved' && Date.parse(time) < dueMs ? ['releases it before its date'] : [];

/** Follows each payment from its decision to its end, and holds the decision to the rules of its time. */
export class DecisionAudit {
  readonly budgets = new Budgets();
  readonly approvals = new ApprovalAudit();
  readonly shared: SharedBudgetAudit;
  readonly bills: BillAudit;
  readonly runs: RunAudit;

  constructor(
    faults: FaultList,
    private readonly payments: DecidedPayments,
  ) {
    this.shared = new SharedBudgetAudit(faults);
    this.bills = new BillAudit(faults, payments);
    this.runs = new RunAudit(faults, this.budgets, this.approvals);
  }

  /** Gives what the event breaches, as phrases. */
  reserve(event: Reserving, place: Place): string[] {
    const key = keyOf(event.data.paymentId);
    const before = this.payments.get(key);
    if (before && event.type !== 'payment.held' && isSamePayment(before, event.data)) {
      const isHold = before.stage === 'held' && before.run === 0;
      const isWaiting = before.stage === 'held' || before.stage === 'scheduled';
      if (isHold) return [...this.approveHold(key, before, event), ...earliness(before, event)];
      if (isWaiting && event.type === 'payment.approved')
        return [...this.release(key, before, event), ...earliness(before, event)];
    }
    const isRelease = event.type === 'payment.approved' && (event.data.payAt ?? event.data.run) !== undefined;
    return [
      ...this.decide(key, event, place),
      ...(before ? ['decides a payment that was decided otherwise before'] : []),
      ...(isRelease && !before ? ['releases a payment that no record scheduled'] : []),
    ];
  }

  /** New terms ask nothing more of a payment that has its approvals, nor of an item, which its run's answer for. */
  amendHold({ paymentId, tiers }: EventData<'payment.hold-amended'>): void {
    const payment = this.payments.get(keyOf(paymentId));
    if (payment?.stage === 'held' && payment.run === 0) this.approvals.require(paymentId, tiers);
  }

  endHold(data: EventData<'payment.rejected' | 'payment.hold-expired'>): void {
    const { paymentId } = data;
    const key = keyOf(paymentId);
    const before = this.payments.get(key);
    this.approvals.end(paymentId);
    this.runs.removeItem(data);
    this.shared.settle(paymentId, 'rejected');
    if (!before) return;
    const after = this.change(key, before, { stage: 'refused', isCounted: false, wasFreed: true });
    if (!('review' in data) || before.stage !== 'held' || data.wasScheduled) return;
    if (!data.breaches?.length && isPerson(data.review.by)) this.bills.addRejected(paymentId, key, after);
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

  private decide(key: string, { type, data, time, streamposition }: Reserving, place: Place): string[] {
    const { paymentId, instruction } = data;
    const [timeMs, cents, allowance] = [
      Date.parse(time),
      centsRoundedUp(instruction.amount),
      allowanceOf(data),
    ];
    const wasHeld = 'expiresAt' in data;
    const { breaches, tiers, ...counted } = this.budgets.reserve(data, timeMs);
    if (isCurrent(data) && lacksAllowance(data)) breaches.push(NO_ALLOWANCE);
    const total = totalOf(data);
    if (total > 0n && cents + centsRoundedUp(data.instalment?.earlier ?? '0') > total)
      breaches.push("passes its invoice's total");
    breaches.push(...this.shared.charge(data, timeMs, place));
    const needed = wasHeld ? [...tiers, ...(data.tiers ?? [])] : undefined;
    const run = data.run && type !== 'payment.approved' ? this.runs.addItem(data, needed) : 0;
    if (run < 0) breaches.push('adds an item to a run that is not being decided');
    if (needed && run === 0)
      this.approvals.require(paymentId, [...needed, ...(isCurrent(data) ? [ONE_APPROVER] : [])]);
    if (!wasHeld && tiers[0]) breaches.push(`asks no person, though it passes ${tiers[0].above}`);
    this.payments.set(key, {
      stage: STAGE_AFTER[type],
      isCounted: true,
      isPaid: false,
      wasFreed: false,
      wasHeld,
      isCurrent: isCurrent(data),
      position: streamposition,
      timeMs,
      dueMs: dueMsOf(data, timeMs),
      run,
      cents,
      total,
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
  private approveHold(key: string, hold: Decided, { type, data }: Following): string[] {
    const { paymentId, proposal, instruction, review } = data;
    const allowance = hold.isCurrent ? hold.allowance : allowanceOf(data);
    this.change(key, hold, { stage: STAGE_AFTER[type], allowance, fee: allowance });
    this.approvals.require(paymentId, this.budgets.tiersAbove(proposal.mandateId, instruction.amount));
    this.approvals.give(paymentId, review);
    const isLate = !hold.isCurrent && this.budgets.isUnderCurrentRules(proposal.mandateId);
    return [
      ...this.approvals.end(paymentId),
      ...this.budgets.payeeBreaches(data),
      ...(isLate && lacksAllowance(data) ? [NO_ALLOWANCE] : []),
    ];
  }

  /** Of a scheduled payment, or of an item. What people approved is not held to later tiers. */
  private release(key: string, before: Decided, { data, time }: OutlayEvent<'payment.approved'>): string[] {
    const { proposal, instruction } = data;
    const { breaches = [], isApproved = before.wasHeld } =
      before.run === 0 ? {} : this.runs.release(data, before.run, Date.parse(time));
    const [tier] =
      isApproved || before.run !== 0 ? [] : this.budgets.tiersAbove(proposal.mandateId, instruction.amount);
    if (tier) breaches.push(`asks no person, though it passes ${tier.above} by now`);
    // In a run, a repeat is not denied but shown to the approvers.
    const windowMs = isApproved && before.run !== 0 ? 0 : before.windowMs;
    this.change(key, before, { stage: 'approved', wasHeld: isApproved, windowMs });
    return [...breaches, ...this.budgets.payeeBreaches(data)];
  }

  private change(key: string, before: Decided, changes: Partial<Decided>): Decided {
    const after = { ...before, ...changes };
    this.budgets.change(before, after);
    this.payments.set(key, after);
    return after;
  }
}
