import { setTimeout as sleep } from 'node:timers/promises';

/** What a bystander may have to wait while nothing is down. It allows for leases and sessions that outlast a fault. */
const PATIENCE_MS = 15_000;

/** Knows when no fault is holding up payments for everyone. */
export class Outages {
  private running = 0;
  private calmSince = 0;

  async during<Result>(fault: () => Promise<Result>): Promise<Result> {
    this.running += 1;
    try {
      return await fault();
    } finally {
      this.running -= 1;
      this.calmSince = performance.now();
    }
  }

  /** Whether `attempt` succeeds before the patience has passed without an outage. */
  async getsThrough(attempt: () => Promise<boolean>): Promise<boolean> {
    const startedAt = performance.now();
    const isOverdue = (): boolean =>
      this.running === 0 && performance.now() > Math.max(startedAt, this.calmSince) + PATIENCE_MS;
    while (!isOverdue()) {
      if (await attempt().catch(() => false)) return !isOverdue();
      await sleep(100);
    }
    return false;
  }
}
