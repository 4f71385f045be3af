import pLimit, { type LimitFunction } from 'p-limit';
import { Problem } from '#service';

const MAX_WAITING = 5_000;

/** Lets a few tasks of each name run at once. The rest wait here, where they hold no connection to the database. */
export class Turns {
  private readonly byName = new Map<string, { limit: LimitFunction; unfinished: number }>();

  constructor(private readonly atOnce: number) {}

  async take<Result>(name: string, task: () => Promise<Result>): Promise<Result> {
    const own = this.byName.get(name) ?? { limit: pLimit(this.atOnce), unfinished: 0 };
    if (own.unfinished >= MAX_WAITING) {
      const detail = 'Too many such requests are waiting. Wait, then send the same request again.';
      throw Problem.tooManyRequests(detail);
    }
    this.byName.set(name, own);
    own.unfinished++;
    try {
      return await own.limit(task);
    } finally {
      if (--own.unfinished === 0) this.byName.delete(name);
    }
  }
}
