import { eventNameOf, readEvent, type CloudEvent, type OutlayEvent } from '#contracts';
import { Ap2Audit, ap2Breaches } from './ap2-audit.js';
import { BATCH_EVENTS, BatchAudit } from './batch-audit.js';
import { keyOf } from './bill-keys.js';
import { DecidedPayments } from './decided.js';
import { DecisionAudit, type Reserving } from './decision-audit.js';
import { DirectoryAudit } from './directory-audit.js';
import { faultAt, type FaultList, type Place } from './faults.js';
import { RUN_EVENTS } from './run-audit.js';
import { digestOf, SendingAudit, wasSent } from './sending-audit.js';
import { StopAudit } from './stop-audit.js';
import { serviceOf } from './writers.js';

const AUDITED = [
  'mandate.registered',
  'task.opened',
  'payment.approved',
  'payment.held',
  'payment.scheduled',
  'payment.denied',
  'payment.rejected',
  'payment.hold-expired',
  'payment.booked',
  ...BATCH_EVENTS,
  'payment.approval-given',
  'payment.hold-amended',
  'ap2.revoked',
  'budget.set',
  'rates.set',
  'payee.approved',
  'payee.suspended',
  ...RUN_EVENTS,
] as const;
type Audited = OutlayEvent<(typeof AUDITED)[number]>;

/** Kafka's default retention: what has not arrived by then never will. */
const MAX_TRANSIT_MS = 7 * 24 * 3_600_000;

/** Checks from the events alone that each payment had its approval and that no decision passed a cap. */
export class MoneyAudit {
  /** Events of a known type whose data could not be read. */
  unreadable = 0;
  /** Events with a type or a term that this release does not know. */
  readonly newer = { count: 0, first: '' };
  /** Where such an event may have changed a budget or approved a payment, nothing later can be judged. */
  private readonly unauditedRoots = new Set<string>();
  private readonly rootTimesMs = new Map<string, number>();

  private readonly payments = new DecidedPayments();
  private readonly ap2: Ap2Audit;
  private readonly batches: BatchAudit;
  private readonly decisions: DecisionAudit;
  private readonly directory: DirectoryAudit;
  private readonly sending: SendingAudit;
  private readonly stops: StopAudit;

  constructor(private readonly faults: FaultList) {
    this.ap2 = new Ap2Audit(faults);
    this.batches = new BatchAudit(faults);
    this.decisions = new DecisionAudit(faults, this.payments);
    this.directory = new DirectoryAudit(faults);
    this.sending = new SendingAudit(faults, this.payments);
    this.stops = new StopAudit(faults);
  }

  /** Takes the events of each stream in order. */
  add(event: CloudEvent, place: Place): void {
    if (event.streamid === 'deployment' && serviceOf(event) === 'mandate-policy')
      this.stops.addOfDeployment(event, place);
    const type = eventNameOf(event.type);
    if (!type) return this.noteNewer(event);
    if (!(AUDITED as readonly string[]).includes(type)) return;
    const read = readEvent(event);
    if (typeof read === 'object' && read.type === 'payment.approved')
      this.directory.notePayment(read, event.type, place);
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
    const overdueMs = newestMs - MAX_TRANSIT_MS;
    this.decisions.shared.finish();
    this.decisions.bills.finish(this.unauditedRoots.size > 0 ? -Infinity : overdueMs);
    this.ap2.finish();
    this.stops.finish();
    return [
      ...this.directory.finish(overdueMs, (stream) => this.unauditedRoots.has(stream)),
      ...this.sending.finish(this.rootTimesMs, overdueMs, this.unauditedRoots),
    ];
  }

  private apply(event: Audited, place: Place): void {
    if (isOfExecutor(event)) {
      this.batches.add(event, place);
      if (event.type === 'payment.attempt-started') this.stops.addAttempt(event, place);
      if (event.type === 'payment.attempt-started') this.sending.addSent(event, event.data.terms, place);
      if (event.type === 'payment.outcome-recorded' && wasSent(event.data.outcome.status))
        this.sending.addSent(event, event.data.transfer, place);
      return;
    }
    const rootId = rootIdOf(event);
    if (rootId) this.rootTimesMs.set(rootId, Date.parse(event.time));
    const { approvals, budgets, runs, shared } = this.decisions;
    switch (event.type) {
      case 'ap2.revoked':
        return this.ap2.revoke(event.data.openMandateId, Date.parse(event.time));
      case 'budget.set':
        return shared.define(event.data);
      case 'rates.set':
        return shared.rates.set(event.data, Date.parse(event.time));
      case 'payee.approved':
      case 'payee.suspended':
        return this.directory.add(event, place);
      case 'payment.approval-given':
        return approvals.give(event.data.paymentId, event.data.review);
      case 'payment.hold-amended':
        for (const { rates = [] } of event.data.budgets)
          shared.rates.use(event.data.paymentId, rates, Date.parse(event.time), place);
        return this.decisions.amendHold(event.data);
      case 'run.opened':
      case 'run.decided':
      case 'run.approved':
      case 'run.ended':
      case 'run.completed':
        return runs.add(event, place);
      case 'mandate.registered':
        return budgets.register(event.data);
      case 'task.opened':
        return budgets.openTask(event.data);
      case 'payment.approved':
      case 'payment.scheduled':
      case 'payment.held':
        return this.reserve(event, place);
      case 'payment.denied':
        return this.payments.deny(keyOf(event.data.paymentId));
      case 'payment.rejected':
      case 'payment.hold-expired':
        this.ap2.settle(event.data.paymentId, 'rejected');
        return this.decisions.endHold(event.data);
      case 'payment.booked': {
        const { paymentId, outcome } = event.data;
        this.ap2.settle(paymentId, outcome.status);
        const isApproved = this.decisions.book(event.data);
        if (!isApproved && wasSent(outcome.status)) this.sending.reportUnapproved(paymentId, place);
      }
    }
  }

  private reserve(event: Reserving, place: Place): void {
    const { paymentId, instruction, proposal, listing } = event.data;
    const { budgets } = this.decisions;
    const breaches = [
      ...this.decisions.reserve(event, place),
      ...ap2Breaches(event.data, budgets.rootTermsOf(proposal.mandateId)?.requireAp2),
      ...this.ap2.reserve(event.data, Date.parse(event.time), place),
    ];
    if (breaches.length > 0)
      this.faults.add(
        faultAt(place, 'cap', `The decision on payment ${paymentId} ${breaches.join(', and ')}.`),
      );
    if (listing && !budgets.listsItself(proposal.mandateId, instruction.payeeId))
      this.directory.claim(event.data, listing, place);
    if (event.type === 'payment.approved') this.sending.addApproval(paymentId, digestOf(instruction));
  }
}

const isOfExecutor = (event: Audited): event is OutlayEvent<(typeof BATCH_EVENTS)[number]> =>
  (BATCH_EVENTS as readonly string[]).includes(event.type);

const rootIdOf = ({ data }: Audited): string | undefined => ('rootId' in data ? data.rootId : undefined);
