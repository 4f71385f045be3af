export interface BatcherOptions<Job, Result> {
  /** Gives one result for each job, in order. If it throws, every job of the batch fails. */
  readonly run: (jobs: Job[]) => Promise<readonly Result[]>;
  readonly maxBatch: number;
  /** Batches in progress at once. */
  readonly concurrency?: number;
  /** Waits this long before each batch, where nobody minds the delay. */
  readonly gatherMs?: number;
  /** Bounds a batch by the sum of its jobs' weights too; one job always fits. */
  readonly weight?: { readonly of: (job: Job) => number; readonly maxPerBatch: number };
}

/** Jobs that no batch has taken yet. Callers bound it. */
export interface Backlog {
  jobs: number;
  weight: number;
}

interface Waiting<Job, Result> {
  readonly job: Job;
  readonly weight: number;
  readonly resolve: (result: Result) => void;
  readonly reject: (error: unknown) => void;
}

/**
 * Group commit. Jobs that arrive while a batch is in progress form the next one, so by default a lone job
 * waits for nothing. Lanes take turns to fill a batch, so a flood in one lane does not delay another.
 */
export class Batcher<Job, Result> {
  private readonly lanes = new Map<string, { queue: Waiting<Job, Result>[]; weight: number }>();
  private inProgress = 0;
  private scheduled = false;
  readonly waiting: Backlog = { jobs: 0, weight: 0 };

  constructor(private readonly options: BatcherOptions<Job, Result>) {}

  waitingIn(name: string): Backlog {
    const lane = this.lanes.get(name);
    return { jobs: lane?.queue.length ?? 0, weight: lane?.weight ?? 0 };
  }

  submit(job: Job, name = ''): Promise<Result> {
    return new Promise((resolve, reject) => {
      const weight = this.options.weight?.of(job) ?? 0;
      const lane = this.lanes.get(name) ?? { queue: [], weight: 0 };
      this.lanes.set(name, lane);
      lane.queue.push({ job, weight, resolve, reject });
      lane.weight += weight;
      this.waiting.jobs++;
      this.waiting.weight += weight;
      this.schedule();
    });
  }

  /** Deferred, so that everything read in this turn of the event loop goes together. */
  private schedule(): void {
    if (this.scheduled || this.waiting.jobs === 0 || this.inProgress >= (this.options.concurrency ?? 1))
      return;
    this.scheduled = true;
    const start = (): void => {
      this.scheduled = false;
      void this.runBatch(this.take());
      this.schedule();
    };
    if (this.options.gatherMs) setTimeout(start, this.options.gatherMs);
    else setImmediate(start);
  }

  private take(): Waiting<Job, Result>[] {
    const { maxBatch, weight } = this.options;
    const batch: Waiting<Job, Result>[] = [];
    let room = weight?.maxPerBatch ?? 1;
    // A lane that has more is put back last, and a Map's iterator comes round to it again.
    for (const [name, lane] of this.lanes) {
      if (batch.length === maxBatch || room <= 0) break;
      const next = lane.queue.shift() as Waiting<Job, Result>;
      batch.push(next);
      room -= next.weight;
      lane.weight -= next.weight;
      this.waiting.jobs--;
      this.waiting.weight -= next.weight;
      this.lanes.delete(name);
      if (lane.queue.length > 0) this.lanes.set(name, lane);
    }
    return batch;
  }

  private async runBatch(batch: readonly Waiting<Job, Result>[]): Promise<void> {
    this.inProgress++;
    try {
      const results = await this.options.run(batch.map(({ job }) => job));
      batch.forEach(({ resolve }, index) => resolve(results[index] as Result));
    } catch (error) {
      for (const { reject } of batch) reject(error);
    } finally {
      this.inProgress--;
      this.schedule();
    }
  }
}
