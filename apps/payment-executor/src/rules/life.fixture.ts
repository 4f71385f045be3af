import type { Actor, ApprovedTerms } from '#contracts';
import type { Movement, Order } from '#paypal-client';
import { applyResult } from './apply-result.js';
import { groupPayouts, startPayouts } from './batches.js';
import { planAfter, planWhenDue } from './plan.js';
import { INITIAL_STATE, type Approval, type PaymentEvent, type ExecutionState } from './execution-state.js';
import { resolve } from './resolve.js';
import type { CallResult } from '../rails/call-result.js';
import type { Next, Policy } from './steps.js';
import { PaymentExecution } from './payment-execution.js';

export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;
const START = Date.parse('2027-01-01T00:00:00Z');
export const POLICY: Policy = {
  orderWindowMs: 3 * HOUR,
  unknownAlertMs: 15 * MINUTE,
  pendingAlertMs: 7 * DAY,
  batchItems: 4,
};
export const ADMIN: Actor = { id: 'key-1', name: 'ada', role: 'admin' };
const SEEN = {
  references: ['pay-1'],
  money: { amount: '30.0', currency: 'EUR' },
  payee: ['Shop@example.com'],
};

export const UNKNOWN: CallResult = { kind: 'unknown', detail: 'reset' };
export const THROTTLED: CallResult = { kind: 'deferred', detail: '429' };
export const refused = (code = 'INSUFFICIENT_FUNDS', status = 422): CallResult => ({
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
  recoveredAt: number | undefined;
  eventsLostAt: number | undefined;

  constructor(changes: Partial<ApprovedTerms> = {}) {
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
    this.approval = { paymentId: 'pay-1', rootId: 'root', terms };
  }

  get state(): string {
    const { outcome, escalation } = this.progress;
    return `${outcome?.status ?? 'approved'}${escalation ? ' escalated' : ''}, then ${this.next.kind}`;
  }

  play<Result>(act: (turn: PaymentExecution) => Result): Result {
    const execution = new PaymentExecution(this.approval, this.progress, this.now);
    const result = act(execution);
    this.history.push(...execution.events.map((fact) => ({ fact, at: this.now })));
    this.progress = execution.state;
    return result;
  }

  due(afterMs = 0): this {
    this.now += afterMs;
    this.next = this.play((execution) => {
      const next = planWhenDue(execution, POLICY, this);
      if (next.kind !== 'ready') return next;
      const [call] = groupPayouts([{ execution, request: next.request }], POLICY);
      return startPayouts(call, 'unused', POLICY)[0][1];
    });
    return this;
  }

  answer(answer: CallResult): this {
    const report = { ...answer, attempt: this.next.kind === 'send' ? this.next.attempt : undefined };
    this.next = this.play(
      (execution) => (applyResult(execution, report), planAfter(execution, report, POLICY, 0.5)),
    );
    return this;
  }

  restored(): this {
    this.recoveredAt = this.now += MINUTE;
    return this;
  }

  resolved(outcome: 'paid' | 'failed'): this {
    expect(
      this.play((execution) => resolve(execution, { outcome, reason: 'Checked the account.' }, ADMIN)),
    ).toBeUndefined();
    return this;
  }
}
