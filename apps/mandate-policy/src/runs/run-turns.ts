import pLimit from 'p-limit';
import { LIMITS, type Caller } from '#contracts';
import { Problem } from '#service';
import { Turns } from '../turns.js';

const MAX_LARGE_OF_CALLER = 2;

/** Bounds the memory of runs that are being decided: a caller's take turns, and so do all that are large. */
export class RunTurns {
  private readonly own = new Turns(1);
  private readonly large = pLimit(1);
  private readonly largeOf: string[] = [];

  async take<Result>({ name }: Caller, bytes: number, task: () => Promise<Result>): Promise<Result> {
    if (bytes <= LIMITS.bodyBytes) return this.own.take(name, task);
    if (this.largeOf.filter((each) => each === name).length >= MAX_LARGE_OF_CALLER)
      throw Problem.tooManyRequests(
        'Your other large runs are being decided. Wait, then send the same request again.',
        10,
      );
    this.largeOf.push(name);
    try {
      return await this.own.take(name, () => this.large(task));
    } finally {
      this.largeOf.splice(this.largeOf.indexOf(name), 1);
    }
  }
}
