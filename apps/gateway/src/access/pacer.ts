import { LRUCache } from 'lru-cache';

export interface Pace {
  readonly perSecond: number;
  /** What a caller that has been idle may take at once. */
  readonly burst: number;
  readonly longestWaitMs?: number;
}

/**
 * Spreads each caller's costly work over time. A refusal would not: it comes after the request was parsed, and a caller
 * that ignores `Retry-After` sends the next at once.
 */
export class Pacer {
  private readonly freeAt = new LRUCache<string, number>({ max: 50_000 });

  constructor(private readonly pace: Pace) {}

  /** Books the cost and answers how long to wait for it, unless that would be too long. */
  book(caller: string, cost: number, nowMs: number): number | undefined {
    const { perSecond, burst, longestWaitMs = Infinity } = this.pace;
    const msOf = (units: number): number => (1_000 * units) / perSecond;
    const freeAt = Math.max(this.freeAt.get(caller) ?? nowMs, nowMs) + msOf(cost);
    const waitMs = Math.max(0, freeAt - msOf(burst) - nowMs);
    if (waitMs > longestWaitMs) return undefined;
    this.freeAt.set(caller, freeAt);
    return waitMs;
  }
}
