import type { EventData, Outcome, PayPalIds } from '#contracts';
import { isBatched, railOf } from '../rails/index.js';
import type { PaymentRail } from '../rails/rail.js';
import type { Directive } from './directive.js';
import {
  evolve,
  statusOf,
  type Approval,
  type PaymentEvent,
  type ExecutionState,
} from './execution-state.js';

export type OutcomeFields = Omit<Outcome, 'paypalIds'> & { readonly paypalIds?: PayPalIds };

type OutcomeExtras = Pick<EventData<'payment.outcome-recorded'>, 'paidAt' | 'isUnclaimed' | 'stop'>;

const definedIn = (ids: PayPalIds = {}): PayPalIds =>
  Object.fromEntries(Object.entries(ids).filter(([, id]) => id !== undefined));

/** The events that the rules add to one payment at one instant, and its state with them. It touches nothing else. */
export class PaymentExecution {
  readonly events: PaymentEvent[] = [];

  constructor(
    readonly approval: Approval,
    public state: ExecutionState,
    readonly now: number,
    readonly directive: Directive = {},
  ) {}

  get rail(): PaymentRail {
    return railOf(this.approval);
  }

  get status(): ReturnType<typeof statusOf> {
    return statusOf(this.state);
  }

  get ids(): PayPalIds {
    return this.state.outcome?.paypalIds ?? {};
  }

  /** The `sender_batch_id` of a batch that holds it or may, unless that is its own id. */
  get batchId(): string | undefined {
    const { call, openAttempts } = this.state;
    const isMember = call && isBatched(this.approval) && (openAttempts.length > 0 || this.ids.payoutBatchId);
    return isMember && call.request.requestId !== this.approval.paymentId
      ? call.request.requestId
      : undefined;
  }

  get subject(): { paymentId: string; rootId: string } {
    return { paymentId: this.approval.paymentId, rootId: this.approval.rootId };
  }

  add(event: PaymentEvent): void {
    this.events.push(event);
    this.state = evolve(this.state, event, this.now);
  }

  /** Adds the ids known so far. Following a payment for days adds no event until something changes. */
  record(fields: OutcomeFields, extras: OutcomeExtras = {}): void {
    const paypalIds = { ...this.ids, ...definedIn(fields.paypalIds) };
    const isSame = fields.status === this.status && JSON.stringify(paypalIds) === JSON.stringify(this.ids);
    if (isSame && (fields.status === 'unknown' || fields.detail === this.state.outcome?.detail)) return;
    const { amount, currency, account } = this.approval.terms;
    this.add({
      type: 'payment.outcome-recorded',
      data: {
        ...this.subject,
        outcome: { ...fields, paypalIds },
        transfer: { amount, currency, account },
        runId: this.approval.runId,
        ...extras,
      },
    });
  }

  /** Alerts once for each status, and again if the executor then gives up. */
  escalate(reason: string, isHalted = false): void {
    const { escalation } = this.state;
    if (escalation && (escalation.isHalted || !isHalted)) return;
    this.add({
      type: 'payment.escalated',
      data: { ...this.subject, reason, isHalted, runId: this.approval.runId },
    });
  }

  /** Keeps the reservation, stops calling PayPal and hands the payment to a person. */
  halt(reason: string, paypalIds?: PayPalIds): void {
    this.record({ status: this.status === 'pending' ? 'pending' : 'unknown', detail: reason, paypalIds });
    this.escalate(reason, true);
  }
}
