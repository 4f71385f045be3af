/** Where each fault strikes. Faults of one stage fire in the order in which they were added. */
const STAGES = {
  drop_before_commit: 'call',
  drop_after_commit: 'call',
  error_before_commit: 'call',
  error_after_commit: 'call',
  timeout_before_commit: 'call',
  timeout_after_commit: 'call',
  garble_after_commit: 'call',
  delay: 'call',
  rate_limit: 'call',
  in_progress: 'call',
  decline: 'call',
  deny_batch: 'batch',
  pending: 'result',
  unclaimed: 'result',
  fail: 'result',
  wrong_amount: 'result',
  wrong_payee: 'result',
  read_error: 'read',
  cancel_error: 'cancel',
  token_error: 'token',
  search_unavailable: 'search',
  search_omits_row: 'search',
  search_garbles_row: 'search',
  search_error: 'search',
  webhook_lost: 'webhook',
  webhook_duplicate: 'webhook',
  webhook_late: 'webhook',
  resend_lost: 'resend',
  resend_refused: 'resend',
} as const;

export type FaultName = keyof typeof STAGES;
export const FAULT_NAMES = Object.keys(STAGES) as FaultName[];

export const OPERATIONS = ['payout', 'capture', 'refund', 'create_order'] as const;
export type Operation = (typeof OPERATIONS)[number];

export interface Fault {
  readonly fault: FaultName;
  times: number;
  /** Without it: any call that moves money, which creating an order does not. */
  readonly on?: Operation;
  readonly delayMs: number;
}

export class Faults {
  private waiting: Fault[] = [];
  private readonly fired: Partial<Record<FaultName, number>> = {};

  add(fault: Fault): void {
    if (fault.times > 0) this.waiting.push(fault);
  }

  clear(): void {
    this.waiting = [];
  }

  take(stage: (typeof STAGES)[FaultName], operation?: Operation): Fault | undefined {
    const next = this.waiting.find(
      ({ fault, on }) => STAGES[fault] === stage && (on ? on === operation : operation !== 'create_order'),
    );
    if (!next) return undefined;
    next.times -= 1;
    if (next.times === 0) this.waiting.splice(this.waiting.indexOf(next), 1);
    this.fired[next.fault] = (this.fired[next.fault] ?? 0) + 1;
    return next;
  }

  report(): { waiting: readonly Fault[]; fired: Partial<Record<FaultName, number>> } {
    return { waiting: this.waiting, fired: this.fired };
  }
}
