import { LRUCache } from 'lru-cache';
import { LIMITS, SHARED_BATCH_PATIENCE_MS, type Submission, type SubmissionResult } from '#contracts';
import { Batcher, OwnBatches, Problem } from '#service';

/** Bounds on what waits for `mandate-policy`. One agent can take only a part, so it cannot crowd out the others. */
const MAX_WAITING = { requests: 8_192, bytes: 64 * LIMITS.bodyBytes };
const AGENT_SHARE = 1 / 4;
const APART_MS = 30_000;

interface Job {
  readonly agent: string;
  readonly text: string;
}

/**
 * Hands proposals to `mandate-policy` in batches. A batch is answered whole, so an agent whose decisions are slow, or whose
 * mandate is locked, gets batches of its own for a while.
 */
export class SubmissionQueue {
  private readonly shared: Batcher<Job, SubmissionResult>;
  private readonly apart: OwnBatches<Job, SubmissionResult>;
  private readonly slowAgents = new LRUCache<string, true>({ max: 10_000, ttl: APART_MS });
  /** What is unanswered in all agents' own batches. */
  private readonly apartInAll = { jobs: 0, weight: 0 };

  constructor(
    private readonly send: (texts: string[]) => Promise<SubmissionResult[]>,
    concurrency: number,
  ) {
    const bounds = {
      maxBatch: 256,
      weight: { of: ({ text }: Job) => text.length, maxPerBatch: 2 * LIMITS.bodyBytes },
    };
    this.shared = new Batcher({ ...bounds, run: (jobs) => this.sendShared(jobs), concurrency });
    this.apart = new OwnBatches({ ...bounds, run: (jobs) => this.sendApart(jobs) });
  }

  async submit(submission: Submission): Promise<SubmissionResult> {
    const agent = submission.caller.name;
    if (!this.isApart(agent)) {
      const result = await this.shared.submit({ agent, text: JSON.stringify(submission) }, agent);
      if (!('isSlow' in result)) return result;
    }
    const text = JSON.stringify({ ...submission, isApart: true });
    this.countApart(text, 1);
    return this.apart.submit({ agent, text }, agent).finally(() => this.countApart(text, -1));
  }

  assertRoomFor(agent: string): void {
    const isOver = ({ jobs, weight }: { jobs: number; weight: number }, share: number): boolean =>
      jobs >= share * MAX_WAITING.requests || weight >= share * MAX_WAITING.bytes;
    if ([this.shared, this.apart].some((queue) => isOver(queue.waitingIn(agent), AGENT_SHARE))) {
      throw Problem.tooManyRequests(
        'This agent has too many proposals waiting. Wait, then send the same request again.',
      );
    }
    // Slow agents fill a bound of their own, and not the one that the others need.
    if (isOver(this.isApart(agent) ? this.apartInAll : this.shared.waiting, 1))
      throw Problem.unavailable('The gateway is at capacity. Wait, then send the same request again.');
  }

  private isApart(agent: string): boolean {
    return this.slowAgents.has(agent) || this.apart.has(agent);
  }

  /** An agent may have been found slow while these waited. */
  private async sendShared(jobs: readonly Job[]): Promise<SubmissionResult[]> {
    const sent = jobs.filter(({ agent }) => !this.isApart(agent));
    const results = sent.length === 0 ? [] : await this.send(sent.map(({ text }) => text));
    const resultOf = new Map(sent.map((job, index) => [job, results[index]]));
    return jobs.map((job) => resultOf.get(job) ?? { isSlow: true });
  }

  /** An agent may have been slow only for waiting behind another, so it stays apart only if it is slow here too. */
  private async sendApart(jobs: readonly Job[]): Promise<SubmissionResult[]> {
    const startedAt = performance.now();
    try {
      return await this.send(jobs.map(({ text }) => text));
    } finally {
      if (performance.now() - startedAt > SHARED_BATCH_PATIENCE_MS)
        this.slowAgents.set((jobs[0] as Job).agent, true);
    }
  }

  private countApart(text: string, sign: 1 | -1): void {
    this.apartInAll.jobs += sign;
    this.apartInAll.weight += sign * text.length;
  }
}
