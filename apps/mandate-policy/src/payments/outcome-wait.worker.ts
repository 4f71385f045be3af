import { Injectable } from '@nestjs/common';
import { isFinal, type PaymentStatus } from '#contracts';
import { Database } from '#eventing';
import { PollingWorker, Problem, Shutdown } from '#service';

interface Waiter {
  readonly id: string;
  readonly isOver: (status: PaymentStatus) => boolean;
  readonly end: () => void;
}

const POLL_MS = 200;
const MAX_WAITERS = 10_000;
/** So that one agent cannot take every place. */
const MAX_WAITERS_OF_CALLER = MAX_WAITERS / 4;

/** Lets callers wait for an outcome. One query serves them all, and sees what other replicas have booked. */
@Injectable()
export class OutcomeWaitWorker extends PollingWorker {
  private readonly waiters = new Set<Waiter>();
  private readonly countByCaller = new Map<string, number>();

  constructor(
    private readonly database: Database,
    private readonly shutdown: Shutdown,
  ) {
    super('Watching for outcomes', POLL_MS);
    shutdown.signal.addEventListener('abort', () => this.waiters.forEach(({ end }) => end()));
  }

  /** Resolves when the payment is settled, when it newly needs its payer, or when the time is up. */
  async wait(id: string, since: PaymentStatus, seconds: number, callerName: string): Promise<void> {
    const isOver = (status: PaymentStatus): boolean =>
      isFinal(status) || (status === 'awaiting_payer' && since !== status);
    if (isOver(since) || this.shutdown.signal.aborted) return;
    if (this.waiters.size >= MAX_WAITERS)
      throw Problem.unavailable('Too many callers are waiting. Ask again without wait.');
    if ((this.countByCaller.get(callerName) ?? 0) >= MAX_WAITERS_OF_CALLER) {
      throw Problem.tooManyRequests('You have too many calls waiting. Ask again without wait.');
    }
    this.count(callerName, 1);
    await new Promise<void>((resolve) => {
      const end = (): void => {
        clearTimeout(timer);
        this.waiters.delete(waiter);
        resolve();
      };
      const timer = setTimeout(end, seconds * 1_000);
      const waiter = { id, isOver, end };
      this.waiters.add(waiter);
    });
    this.count(callerName, -1);
  }

  private count(callerName: string, change: number): void {
    const count = (this.countByCaller.get(callerName) ?? 0) + change;
    if (count > 0) this.countByCaller.set(callerName, count);
    else this.countByCaller.delete(callerName);
  }

  protected async run(): Promise<void> {
    const waiters = [...this.waiters];
    if (waiters.length === 0) return;
    const rows = await this.database.query<{ id: string; status: PaymentStatus }>(
      'SELECT id, status FROM payments WHERE id = ANY($1)',
      [waiters.map(({ id }) => id)],
    );
    const statuses = new Map(rows.map(({ id, status }) => [id, status]));
    for (const { id, isOver, end } of waiters) if (isOver(statuses.get(id) ?? 'unknown')) end();
  }
}
