import { offsetIn, readMarks } from './marks.js';
import type { ServiceStore } from './restore-guard.js';
import type { PartitionRange } from './transport/transport.js';

/** Tells a service whether it has applied everything that had been published to it at some moment. */
export class Consumption {
  constructor(private readonly store: ServiceStore) {}

  /** Where the topics that it reads end now. */
  ends(): Promise<PartitionRange[]> {
    return this.store.transport.ranges(this.store.consumedTopics);
  }

  async hasReached(ends: readonly PartitionRange[]): Promise<boolean> {
    const marks = await readMarks(this.store.database, 'consumed');
    return ends.every((range) => Math.max(range.low, offsetIn(marks, range)) >= range.high);
  }
}
