import { Batcher, type Backlog, type BatcherOptions } from './batcher.js';

/** A `Batcher` for each name that has jobs, so that one name's jobs never share a batch with another's. */
export class OwnBatches<Job, Result> {
  private readonly byName = new Map<string, { batcher: Batcher<Job, Result>; unanswered: number }>();

  constructor(private readonly options: BatcherOptions<Job, Result>) {}

  /** Whether any of its jobs is unanswered. */
  has(name: string): boolean {
    return this.byName.has(name);
  }

  waitingIn(name: string): Backlog {
    return this.byName.get(name)?.batcher.waiting ?? { jobs: 0, weight: 0 };
  }

  async submit(job: Job, name: string): Promise<Result> {
    const own = this.byName.get(name) ?? { batcher: new Batcher(this.options), unanswered: 0 };
    this.byName.set(name, own);
    own.unanswered++;
    try {
      return await own.batcher.submit(job);
    } finally {
      if (--own.unanswered === 0) this.byName.delete(name);
    }
  }
}
