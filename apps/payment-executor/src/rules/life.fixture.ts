import type { Actor, ApprovedTerms } from '#contracts';
import type { Movement, Order } from '#paypal-client';
import { applyResult } from './apply-result.js';
import { nextPayoutCall, startPayouts } from './batches.js';
import { planAfter, planWhenDue } from './plan.js';
import { INITIAL_STATE, type Approval, type PaymentEvent, type ExecutionState } from './execution-state.js';
import { resolve } from './resolve.js';
import type { CallResult } from '../rails/call-result.js';
import type { Directive } from './directive.js';
import type { Conditions, Next } from './steps.js';
import { PaymentExecution } from './payment-execution.js';

export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;
const START = Date.parse('2027-01-01T00:00:00Z');
export const CONDITIONS: Conditions = {
  isStopped: false,
  hasPermit: true,
  stopsRead: 0,
  pauses: new Map(),
  orderWindowMs: 3 * HOUR,
  unknownAlertMs: 15 * MINUTE,
  pendingAlertMs: 7 * DAY,
  batchItems: 4,
};
/** As release 3 makes them. */
export const paymentIdOf = (nth: number): string =>
  `pay-${START.toString(36).toUpperCase().padStart(10, '0')}000XYZ${String(nth).padStart(10, '0')}`;
export const ADMIN: Actor = { id: 'key-1', name: 'ada', role: 'admin' };
const SEEN = {
  references: [paymentIdOf(1)],
  money: { amount: '30.0', currency: 'EUR' },
  payee: ['Shop@example.com'],
};

export const UNKNOWN: CallResult = { kind: 'unknown', detail: 'reset' };
export const THROTTLED: CallResult = { kind: 'deferred', detail: '429' };
export const refused = (code = 'TRANSACTION_REFUSED', status = 422): CallResult => ({
  kind: 'refused',
  status,
  code,
  detail: code,
});
export const movement = (
  state: Movement['state'],
  changes: Partial<Movement> = {},
  isAdopted = false,
): CallResult => ({
  kind: 'movement',
  isAdopted,
  movement: { ...SEEN, state, status: state, ids: { payoutBatchId: 'B', payoutItemId: 'I' }, ...changes },
});
export const order = (status: string, changes: Partial<Order> = {}): CallResult => ({
  kind: 'uncaptured_order',
  order: { ...SEEN, id: 'O', ids: { orderId: 'O' }, status, captures: [], ...changes },
});

/** One payment's life, a turn at a time. */
export class Life {
  readonly history: { fact: PaymentEvent; at: number }[] = [];
  readonly approval: Approval;
  progress: ExecutionState = INITIAL_STATE;
  next: Next = { kind: 'wait', delayMs: 0 };
  now = START;
  conditions = CONDITIONS;
  directive: Directive = {};

  constructor(changes: Partial<ApprovedTerms> = {}, approval: Partial<Approval> = {}) {
    const times = {
      approvedAt: new Date(START).toISOString(),
      deadline: new Date(START + 15 * MINUTE).toISOString(),
    };
    const terms = {
      rail: 'payout',
      amount: '30.00',
      currency: 'EUR',
      account: 'shop@example.com',
      ...times,
      ...changes,
    } as const;
    this.approval = { paymentId: paymentIdOf(1), rootId: 'root', terms, ...approval };
  }

  get state(): string {
    const { outcome, escalation } = this.progress;
    return `${outcome?.status ?? 'approved'}${escalation ? ' escalated' : ''}, then ${this.next.kind}`;
  }

  play<Result>(act: (turn: PaymentExecution) => Result): Result {
    const execution = new PaymentExecution(this.approval, this.progress, this.now, this.directive);
    const result = act(execution);
    this.history.push(...execution.events.map((fact) => ({ fact, at: this.now })));
    this.progress = execution.state;
    return result;
  }

  due(afterMs = 0): this {
    this.now += afterMs;
    this.next = this.play((execution) => {
      const next = planWhenDue(execution, this.conditions);
      if (next.kind !== 'ready') return next;
      const call = nextPayoutCall([{ execution, request: next.request }], this.conditions, 0);
      return startPayouts(call, 'outlay-a-1', this.conditions)[0][1];
    });
    return this;
  }

  answer(answer: CallResult): this {
    const report = { ...answer, attempt: this.next.kind === 'send' ? this.next.attempt : undefined };
    this.next = this.play(
      (execution) => (applyResult(execution, report), planAfter(execution, report, this.conditions, 0.5)),
    );
    return this;
  }

  restored(): this {
    return this.under({ recoveredAt: (this.now += MINUTE) });
  }

  under(changes: Partial<Conditions>): this {
    this.conditions = { ...this.conditions, ...changes };
    return this;
  }

  told(directive: Directive): this {
    this.directive = directive;
    return this;
  }

  resolved(outcome: 'paid' | 'failed'): this {
    expect(
      this.play((execution) => resolve(execution, { outcome, reason: 'Checked the account.' }, ADMIN)),
    ).toBeUndefined();
    return this;
  }
}
