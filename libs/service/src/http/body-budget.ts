import { Problem } from './problem.js';

/** Smaller bodies are not counted, so that a flood of large ones keeps out no ordinary request. */
export const SMALL_BODY_BYTES = 32 * 1024;

/** In bodies of the largest size. */
const MAY_HOLD = { anonymous: 8, caller: 32, all: 128 };

/** Bounds the large bodies that are in memory at once, for each caller and in all. */
export class BodyBudget {
  private readonly byCaller = new Map<string | undefined, number>();
  private total = 0;

  constructor(private readonly largestBytes: number) {}

  /** Gives what frees the bytes again. */
  reserve(caller: string | undefined, bytes: number): Problem | (() => void) {
    const share = MAY_HOLD[caller === undefined ? 'anonymous' : 'caller'] * this.largestBytes;
    const detail = 'Too many large requests are in progress. Wait, then send the same request again.';
    if ((this.byCaller.get(caller) ?? 0) + bytes > share) return Problem.tooManyRequests(detail);
    if (this.total + bytes > MAY_HOLD.all * this.largestBytes) return Problem.unavailable(detail);
    this.add(caller, bytes);
    return () => this.add(caller, -bytes);
  }

  private add(caller: string | undefined, bytes: number): void {
    const held = (this.byCaller.get(caller) ?? 0) + bytes;
    if (held === 0) this.byCaller.delete(caller);
    else this.byCaller.set(caller, held);
    this.total += bytes;
  }
}
