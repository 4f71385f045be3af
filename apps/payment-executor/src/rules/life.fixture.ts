import type { Actor, ApprovedTerms } from '#contracts';
import type { Movement, Order } from '#paypal-client';
import { hear } from './hear.js';
import { planAfter, planWhenDue } from './plan.js';
import { NO_PROGRESS, type Approval, type PaymentFact, type Progress } from './progress.js';
import { resolve } from './resolve.js';
import type { Next, Policy, Report } from './steps.js';
import { Turn } from './turn.js';

export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;
const START = Date.parse('2027-01-01T00:00:00Z');
const POLICY: Policy = { orderWindowMs: 3 * HOUR, unknownAlertMs: 15 * MINUTE, pendingAlertMs: 7 * DAY };
export const ADMIN: Actor = { id: 'key-1', name: 'ada', role: 'admin' };
const SEEN = {
  references: ['pay-1'],
  money: { amount: '30.0', currency: 'EUR' },
  payee: ['Shop@example.com'],
};

export const UNKNOWN: Report = { kind: 'unknown', detail: 'reset' };
export const THROTTLED: Report = { kind: 'deferred', detail: '429' };
export const refused = (code = 'INSUFFICIENT_FUNDS', status = 422): Report => ({
  kind: 'refused',
  status,
  code,
  detail: code,
});
export const movement = (
  state: Movement['state'],
  changes: Partial<Movement> = {},
  isAdopted = false,
): Report => ({
  kind: 'movement',
  isAdopted,
  movement: { ...SEEN, state, status: state, ids: { payoutBatchId: 'B', payoutItemId: 'I' }, ...changes },
});
export const order = (status: string, changes: Partial<Order> = {}): Report => ({
  kind: 'uncaptured_order',
  order: { ...SEEN, id: 'O', ids: { orderId: 'O' }, status, captures: [], ...changes },
});

/** One payment's life, a turn at a time. */
export class Life {
  readonly history: { fact: PaymentFact; at: number }[] = [];
  readonly approval: Approval;
  progress: Progress = NO_PROGRESS;
  next: Next = { kind: 'wait', delayMs: 0 };
  now = START;
  recoveredAt: number | undefined;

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

  play<Result>(act: (turn: Turn) => Result): Result {
    const turn = new Turn(this.approval, this.progress, this.now);
    const result = act(turn);
    this.history.push(...turn.facts.map((fact) => ({ fact, at: this.now })));
    this.progress = turn.progress;
    return result;
  }

  due(afterMs = 0): this {
    this.now += afterMs;
    this.next = this.play((turn) => planWhenDue(turn, POLICY, this.recoveredAt));
    return this;
  }

  answer(answer: Report): this {
    const report = { ...answer, attempt: this.next.kind === 'send' ? this.next.attempt : undefined };
    this.next = this.play((turn) => (hear(turn, report), planAfter(turn, report, POLICY, 0.5)));
    return this;
  }

  restored(): this {
    this.recoveredAt = this.now += MINUTE;
    return this;
  }

  resolved(outcome: 'paid' | 'failed'): this {
    expect(
      this.play((turn) => resolve(turn, { outcome, reason: 'Checked the account.' }, ADMIN)),
    ).toBeUndefined();
    return this;
  }
}
