import { hash } from 'node:crypto';
import {
  eventNameOf,
  isFreed,
  readEvent,
  type CloudEvent,
  type EventData,
  type Money,
  type OutcomeStatus,
  type OutlayEvent,
} from '#contracts';
import { centsRoundedUp } from '#money';
import { Ap2Audit, ap2Breaches } from './ap2-audit.js';
import { ApprovalAudit } from './approval-audit.js';
import { BATCH_EVENTS, BatchAudit } from './batch-audit.js';
import { Budgets } from './budgets.js';
import { CompactMap } from './compact-map.js';
import { DirectoryAudit } from './directory-audit.js';
import { faultAt, type FaultList, type Place } from './faults.js';
import { SharedBudgetAudit } from './shared-budget-audit.js';
import { serviceOf } from './writers.js';

const AUDITED = [
  'mandate.registered',
  'task.opened',
  'payment.approved',
  'payment.held',
  'payment.denied',
  'payment.rejected',
  'payment.hold-expired',
  'payment.booked',
  ...BATCH_EVENTS,
  'payment.approval-given',
  'payment.hold-amended',
  'ap2.revoked',
  'budget.set',
  'payee.approved',
  'payee.suspended',
] as const;
type Audited = OutlayEvent<(typeof AUDITED)[number]>;
type Reserving = OutlayEvent<'payment.approved' | 'payment.held'>;
type Sending = OutlayEvent<'payment.attempt-started' | 'payment.outcome-recorded'>;
type Transfer = Money & { readonly account?: string | undefined };

const CLOCK_SKEW_MS = 5 * 60_000;
/** Kafka's default retention: what has not arrived by then never will. */
const MAX_TRANSIT_MS = 7 * 24 * 3_600_000;

const STAGES = ['held', 'approved', 'refused'] as const;

interface Decided {
  readonly stage: (typeof STAGES)[number];
  /** Whether the amount is reserved or spent. */
  readonly counted: boolean;
  readonly account: number;
  readonly cents: bigint;
  readonly timeMs: number;
  readonly transfer: string;
}
const DENIED: Decided = { stage: 'refused', counted: false, account: -1, cents: 0n, timeMs: 0, transfer: '' };

interface Sent extends Place {
  readonly rootId: string;
  readonly timeMs: number;
  readonly transfer: string;
}

/** Checks from the events alone that each payment had its approval and that no decision passed a cap. */
export class MoneyAudit {
  /** Events of a known type whose data could not be read. */
  unreadable = 0;
  /** Events with a type or a term that this release does not know. */
  readonly newer = { count: 0, first: '' };
  /** Where such an event may have changed a budget or approved a payment, nothing later can be judged. */
  private readonly unauditedRoots = new Set<string>();
  private readonly budgets = new Budgets();
  private readonly decided = new CompactMap();
  /** Topics are not ordered against each other, so an outcome can come before its approval. */
  private readonly awaitingApproval = new Map<string, Sent[]>();
  private readonly rootTimesMs = new Map<string, number>();

  private readonly approvals = new ApprovalAudit();
  private readonly ap2: Ap2Audit;
  private readonly batches: BatchAudit;
  private readonly directory: DirectoryAudit;
  private readonly shared: SharedBudgetAudit;

  constructor(private readonly faults: FaultList) {
    this.ap2 = new Ap2Audit(faults);
    this.batches = new BatchAudit(faults);
    this.directory = new DirectoryAudit(faults);
    this.shared = new SharedBudgetAudit(faults);
  }

  /** Takes the events of each stream in order. */
  add(event: CloudEvent, place: Place): void {
    const type = eventNameOf(event.type);
    if (!type) return this.noteNewer(event);
    if (!(AUDITED as readonly string[]).includes(type)) return;
    const read = readEvent(event);
    if (read === 'newer') this.noteNewer(event);
    else if (read === 'unreadable') this.unreadable++;
    else if (!this.unauditedRoots.has(rootIdOf(read as Audited) ?? event.streamid))
      this.apply(read as Audited, place);
  }

  private noteNewer(event: CloudEvent): void {
    if (this.newer.count++ === 0) this.newer.first = event.type;
    if (serviceOf(event) === 'mandate-policy') this.unauditedRoots.add(event.streamid);
  }

  /** Returns the payments whose approval may still be in transit. */
  finish(): string[] {
    let newestMs = -Infinity;
    for (const timeMs of this.rootTimesMs.values()) newestMs = Math.max(newestMs, timeMs);
    this.shared.finish();
    this.ap2.finish();
    const pending = this.directory.finish(newestMs - MAX_TRANSIT_MS, (stream) =>
      this.unauditedRoots.has(stream),
    );
    for (const [paymentId, [sent]] of this.awaitingApproval) {
      if (!sent || this.unauditedRoots.has(sent.rootId)) continue;
      // A mandate's events arrive in order: one written well after the payment shows that none is in transit.
      const overtaken = (this.rootTimesMs.get(sent.rootId) ?? -Infinity) > sent.timeMs + CLOCK_SKEW_MS;
      const overdue = newestMs > sent.timeMs + MAX_TRANSIT_MS;
      if (overtaken || overdue || this.load(paymentId)?.stage === 'refused') this.unapproved(paymentId, sent);
      else pending.push(paymentId);
    }
    return pending;
  }

  private apply(event: Audited, place: Place): void {
    if (isOfExecutor(event)) {
      this.batches.add(event, place);
      if (event.type === 'payment.attempt-started') this.noteSent(event, event.data.terms, place);
      if (event.type === 'payment.outcome-recorded' && wasSent(event.data.outcome.status))
        this.noteSent(event, event.data.transfer, place);
      return;
    }
    const rootId = rootIdOf(event);
    if (rootId) this.rootTimesMs.set(rootId, Date.parse(event.time));
    switch (event.type) {
      case 'ap2.revoked':
        return this.ap2.revoke(event.data.openMandateId, Date.parse(event.time));
      case 'budget.set':
        return this.shared.define(event.data);
      case 'payee.approved':
      case 'payee.suspended':
        return this.directory.add(event, place);
      case 'payment.approval-given':
        return this.approvals.give(event.data.paymentId, event.data.review);
      case 'payment.hold-amended':
        return this.approvals.require(event.data.paymentId, event.data.tiers);
      case 'mandate.registered':
        return this.budgets.register(event.data);
      case 'task.opened':
        return this.budgets.openTask(event.data);
      case 'payment.approved':
      case 'payment.held':
        return this.reserve(event, place);
      case 'payment.denied':
        return this.save(event.data.paymentId, DENIED);
      case 'payment.rejected':
      case 'payment.hold-expired':
        this.approvals.end(event.data.paymentId);
        this.shared.settle(event.data.paymentId, 'rejected');
        this.ap2.settle(event.data.paymentId, 'rejected');
        return this.change(event.data.paymentId, { stage: 'refused', counted: false });
      case 'payment.booked':
        return this.book(event.data, place);
    }
  }

  private reserve(event: Reserving, place: Place): void {
    const { paymentId, instruction, proposal, listing } = event.data;
    const stage = event.type === 'payment.held' ? 'held' : 'approved';
    const transfer = digestOf(instruction);
    const before = this.load(paymentId);
    const breaches =
      event.type === 'payment.approved' && before?.stage === 'held' && before.transfer === transfer
        ? this.release(event.data)
        : [
            ...this.decide(event, { stage, transfer }, place),
            ...(before ? ['decides a payment that was decided otherwise before'] : []),
          ];
    breaches.push(
      ...ap2Breaches(event.data, this.budgets.rootTermsOf(proposal.mandateId)?.requireAp2),
      ...this.ap2.reserve(event.data, Date.parse(event.time), place),
    );
    if (breaches.length > 0)
      this.faults.add(
        faultAt(place, 'cap', `The decision on payment ${paymentId} ${breaches.join(', and ')}.`),
      );
    if (listing && !this.budgets.listsItself(proposal.mandateId, instruction.payeeId))
      this.directory.claim(event.data, listing, place);
    if (stage !== 'approved') return;
    for (const sent of this.awaitingApproval.get(paymentId) ?? []) this.compare(paymentId, sent, transfer);
    this.awaitingApproval.delete(paymentId);
  }

  /** Gives what it breaches, as phrases. */
  private decide(
    { data, time }: Reserving,
    decided: Pick<Decided, 'stage' | 'transfer'>,
    place: Place,
  ): string[] {
    const { paymentId, instruction, budgets = [] } = data;
    const { payeeId: payee, captureId } = instruction;
    const [timeMs, cents] = [Date.parse(time), centsRoundedUp(instruction.amount)];
    const { breaches, tiers, account } = this.budgets.audit(data, timeMs);
    breaches.push(...this.shared.charge({ ...place, paymentId, cents, timeMs, payee, captureId }, budgets));
    if ('expiresAt' in data) this.approvals.require(paymentId, [...tiers, ...(data.tiers ?? [])]);
    else if (tiers[0]) breaches.push(`asks no person, though it passes ${tiers[0].above}`);
    this.budgets.use(account, cents, timeMs);
    this.save(paymentId, { ...decided, counted: true, account, cents, timeMs });
    return breaches;
  }

  /** A hold's last approval is held to the terms in force by then too. */
  private release(data: EventData<'payment.approved'>): string[] {
    const { paymentId, proposal, instruction, review } = data;
    this.change(paymentId, { stage: 'approved' });
    this.approvals.require(paymentId, this.budgets.tiersAbove(proposal.mandateId, instruction.amount));
    this.approvals.give(paymentId, review);
    return [...this.approvals.end(paymentId), ...this.budgets.payeeBreaches(data)];
  }

  private book({ paymentId, outcome }: EventData<'payment.booked'>, place: Place): void {
    this.shared.settle(paymentId, outcome.status);
    this.ap2.settle(paymentId, outcome.status);
    if (this.load(paymentId)?.stage !== 'approved' && wasSent(outcome.status))
      this.unapproved(paymentId, place);
    this.change(paymentId, { counted: !isFreed(outcome.status) });
  }

  private noteSent({ data, time }: Sending, transfer: Transfer, place: Place): void {
    const { paymentId, rootId } = data;
    const sent = { ...place, rootId, timeMs: Date.parse(time), transfer: digestOf(transfer) };
    const decided = this.load(paymentId);
    if (decided?.stage === 'approved') return this.compare(paymentId, sent, decided.transfer);
    const earlier = this.awaitingApproval.get(paymentId) ?? [];
    if (earlier.at(-1)?.transfer !== sent.transfer) this.awaitingApproval.set(paymentId, [...earlier, sent]);
  }

  private compare(paymentId: string, sent: Sent, approvedTransfer: string): void {
    const message = `Payment ${paymentId} was sent with another amount, currency or payee than was approved.`;
    if (sent.transfer !== approvedTransfer) this.faults.add(faultAt(sent, 'unapproved', message));
  }

  private unapproved(paymentId: string, place: Place): void {
    this.awaitingApproval.delete(paymentId);
    this.faults.add(
      faultAt(place, 'unapproved', `Payment ${paymentId} was sent, but no record approves it.`),
    );
  }

  private change(paymentId: string, changes: Partial<Decided>): void {
    const before = this.load(paymentId);
    if (!before) return;
    const after = { ...before, ...changes };
    if (after.counted !== before.counted)
      this.budgets.use(after.account, after.counted ? after.cents : -after.cents, after.timeMs);
    this.save(paymentId, after);
  }

  private save(paymentId: string, { stage, counted, account, cents, timeMs, transfer }: Decided): void {
    this.decided.set(
      paymentId,
      `${STAGES.indexOf(stage)} ${Number(counted)} ${account} ${cents} ${timeMs} ${transfer}`,
    );
  }

  private load(paymentId: string): Decided | undefined {
    const [stageNumber, counted, account, cents = '', timeMs, transfer = ''] =
      this.decided.get(paymentId)?.split(' ') ?? [];
    const stage = STAGES[Number(stageNumber)];
    return (
      stage && {
        stage,
        counted: counted === '1',
        account: Number(account),
        cents: BigInt(cents),
        timeMs: Number(timeMs),
        transfer,
      }
    );
  }
}

const isOfExecutor = (event: Audited): event is OutlayEvent<(typeof BATCH_EVENTS)[number]> =>
  (BATCH_EVENTS as readonly string[]).includes(event.type);

const rootIdOf = ({ data }: Audited): string | undefined => ('rootId' in data ? data.rootId : undefined);

/** A freed payment may be one that the executor never received. Only one that came back must have left. */
function wasSent(status: OutcomeStatus): boolean {
  return !isFreed(status) || status === 'returned';
}

function digestOf({ amount, currency, account }: Transfer): string {
  return hash('sha256', JSON.stringify([String(centsRoundedUp(amount)), currency, account]), 'base64').slice(
    0,
    22,
  );
}
