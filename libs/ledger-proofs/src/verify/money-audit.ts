import { hash } from 'node:crypto';
import {
  BUDGET_USE,
  EVENT_CATALOG,
  type CloudEvent,
  type EventData,
  type Money,
  type OutcomeStatus,
  type OutlayEvent,
} from '#contracts';
import { centsRoundedUp } from '#money';
import { Budgets } from './budgets.js';
import { CompactMap } from './compact-map.js';
import { faultAt, type FaultList, type Place } from './faults.js';

const AUDITED = [
  'outlay.mandate.registered.v1',
  'outlay.task.opened.v1',
  'outlay.payment.approved.v1',
  'outlay.payment.held.v1',
  'outlay.payment.denied.v1',
  'outlay.payment.rejected.v1',
  'outlay.payment.hold-expired.v1',
  'outlay.payment.booked.v1',
  'outlay.payment.attempt-started.v1',
  'outlay.payment.outcome-recorded.v1',
] as const;
type Audited = OutlayEvent<(typeof AUDITED)[number]>;
type Reserving = OutlayEvent<'outlay.payment.approved.v1' | 'outlay.payment.held.v1'>;
type Sending = OutlayEvent<'outlay.payment.attempt-started.v1' | 'outlay.payment.outcome-recorded.v1'>;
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
  private readonly budgets = new Budgets();
  private readonly decided = new CompactMap();
  /** Topics are not ordered against each other, so an outcome can come before its approval. */
  private readonly awaitingApproval = new Map<string, Sent[]>();
  private readonly rootTimesMs = new Map<string, number>();

  constructor(private readonly faults: FaultList) {}

  /** Takes the events of each stream in order. */
  add(event: CloudEvent, place: Place): void {
    if (!(AUDITED as readonly string[]).includes(event.type)) return;
    if (!EVENT_CATALOG.get(event.type)?.schema.safeParse(event.data).success) this.unreadable++;
    else this.apply(event as Audited, place);
  }

  /** Returns the payments whose approval may still be in transit. */
  finish(): string[] {
    let newestMs = -Infinity;
    for (const timeMs of this.rootTimesMs.values()) newestMs = Math.max(newestMs, timeMs);
    const pending: string[] = [];
    for (const [paymentId, [sent]] of this.awaitingApproval) {
      if (!sent) continue;
      // A mandate's events arrive in order: one written well after the payment shows that none is in transit.
      const overtaken = (this.rootTimesMs.get(sent.rootId) ?? -Infinity) > sent.timeMs + CLOCK_SKEW_MS;
      const overdue = newestMs > sent.timeMs + MAX_TRANSIT_MS;
      if (overtaken || overdue || this.load(paymentId)?.stage === 'refused') this.unapproved(paymentId, sent);
      else pending.push(paymentId);
    }
    return pending;
  }

  private apply(event: Audited, place: Place): void {
    if (event.type === 'outlay.payment.attempt-started.v1')
      return this.noteSent(event, event.data.terms, place);
    if (event.type === 'outlay.payment.outcome-recorded.v1') {
      if (wasSent(event.data.outcome.status)) this.noteSent(event, event.data.transfer, place);
      return;
    }
    if (event.data.rootId) this.rootTimesMs.set(event.data.rootId, Date.parse(event.time));
    switch (event.type) {
      case 'outlay.mandate.registered.v1':
        return this.budgets.register(event.data);
      case 'outlay.task.opened.v1':
        return this.budgets.openTask(event.data);
      case 'outlay.payment.approved.v1':
      case 'outlay.payment.held.v1':
        return this.reserve(event, place);
      case 'outlay.payment.denied.v1':
        return this.save(event.data.paymentId, DENIED);
      case 'outlay.payment.rejected.v1':
      case 'outlay.payment.hold-expired.v1':
        return this.change(event.data.paymentId, { stage: 'refused', counted: false });
      case 'outlay.payment.booked.v1':
        return this.book(event.data, place);
    }
  }

  private reserve({ type, data, time }: Reserving, place: Place): void {
    const { paymentId, instruction, proposal } = data;
    const stage = type === 'outlay.payment.held.v1' ? 'held' : 'approved';
    const transfer = digestOf(instruction);
    const before = this.load(paymentId);
    if (before?.stage === 'held' && stage === 'approved' && before.transfer === transfer) {
      this.change(paymentId, { stage });
    } else {
      const timeMs = Date.parse(time);
      const breaches = this.budgets.breaches(data, timeMs);
      if (before) breaches.push('decides a payment that was decided otherwise before');
      if (breaches.length > 0)
        this.faults.add(
          faultAt(place, 'cap', `The decision on payment ${paymentId} ${breaches.join(', and ')}.`),
        );
      const account = this.budgets.accountNumber(proposal.mandateId) ?? -1;
      const cents = centsRoundedUp(instruction.amount);
      this.budgets.use(account, cents, timeMs);
      this.save(paymentId, { stage, counted: true, account, cents, timeMs, transfer });
    }
    if (stage !== 'approved') return;
    for (const sent of this.awaitingApproval.get(paymentId) ?? []) this.compare(paymentId, sent, transfer);
    this.awaitingApproval.delete(paymentId);
  }

  private book({ paymentId, outcome }: EventData<'outlay.payment.booked.v1'>, place: Place): void {
    if (this.load(paymentId)?.stage !== 'approved' && wasSent(outcome.status))
      this.unapproved(paymentId, place);
    this.change(paymentId, { counted: BUDGET_USE[outcome.status] !== 'none' });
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

/** `failed` and `expired` also close ids that the executor never received. */
function wasSent(status: OutcomeStatus): boolean {
  return status !== 'failed' && status !== 'expired';
}

function digestOf({ amount, currency, account }: Transfer): string {
  return hash('sha256', JSON.stringify([String(centsRoundedUp(amount)), currency, account]), 'base64').slice(
    0,
    22,
  );
}
