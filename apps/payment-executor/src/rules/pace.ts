const MINUTE_MS = 60_000;
const BURST_SHARE = 0.1;

/** A token bucket whose burst and steady rate together stay within the limit in any minute. */
export class Pace {
  private readonly burst: number;
  readonly intervalMs: number;

  constructor(callsPerMinute: number) {
    this.burst = Math.ceil(callsPerMinute * BURST_SHARE);
    this.intervalMs = MINUTE_MS / (callsPerMinute - this.burst);
  }

  /** `debtMs` is how long the steady rate needs to pay off the calls made so far. */
  freeCalls(debtMs: number): number {
    return Math.max(0, Math.floor(this.burst - debtMs / this.intervalMs));
  }

  waitMs(debtMs: number): number {
    return Math.max(0, Math.ceil(debtMs - this.debtAfterPause(0)));
  }

  /** The debt at which the next call is that far away. */
  debtAfterPause(pauseMs: number): number {
    return (this.burst - 1) * this.intervalMs + pauseMs;
  }
}
