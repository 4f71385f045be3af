import type { Outages } from './outages.js';

/** Faults that share a target take turns; all others overlap. */
export class Turns {
  private readonly last = new Map<string, Promise<unknown>>();

  constructor(private readonly outages: Outages) {}

  /** For a fault that may hold up payments. The wait for its turn is no outage. */
  take<Result>(targets: readonly string[], work: () => Promise<Result>): Promise<Result> {
    return this.takeQuietly(targets, () => this.outages.during(work));
  }

  /** It queues for all its targets at once, so two faults cannot wait for each other. */
  takeQuietly<Result>(targets: readonly string[], work: () => Promise<Result>): Promise<Result> {
    const turn = Promise.allSettled(targets.flatMap((target) => this.last.get(target) ?? [])).then(work);
    for (const target of targets) this.last.set(target, turn);
    return turn;
  }
}
