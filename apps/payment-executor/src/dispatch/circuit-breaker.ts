import type { CallResult } from '../rails/call-result.js';

const TOLERATED_FAILURES = 8;
const FIRST_PAUSE_MS = 250;
const LONGEST_PAUSE_MS = 5_000;

/**
 * Slows a replica down while PayPal fails call after call. Without it an outage would be met at full speed, and would
 * turn every waiting payment into an unknown one.
 */
export class CircuitBreaker {
  private failuresInARow = 0;
  private pauses = 0;
  private releasedAt = 0;

  note({ kind }: CallResult): void {
    if (kind === 'unknown' || kind === 'deferred') this.failuresInARow += 1;
    else this.failuresInARow = this.pauses = this.releasedAt = 0;
  }

  /** How many of `wanted` payments may be taken up now: all, or one after each pause to see whether PayPal is back. */
  allow(wanted: number, now: number): number {
    if (this.failuresInARow < TOLERATED_FAILURES) return wanted;
    return now < this.releasedAt ? 0 : Math.min(wanted, 1);
  }

  /**
   * Only a call begins a pause. If a payment that expires unsent did too, a queue of them would keep every later one
   * waiting past its own deadline, and no call would ever find PayPal back.
   */
  noteCall(now: number, jitter: number): void {
    if (this.failuresInARow < TOLERATED_FAILURES) return;
    this.releasedAt =
      now + Math.min(LONGEST_PAUSE_MS, FIRST_PAUSE_MS * 2 ** this.pauses) * (0.5 + jitter / 2);
    this.pauses += 1;
  }
}
