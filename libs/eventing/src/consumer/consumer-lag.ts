import { offsetIn, readOffsets } from '../restore/offsets.js';
import type { ServiceStore } from '../restore/restore-status.js';
import type { PartitionOffset, PartitionRange } from '../transport/transport.js';
import { listHoles } from './holes.js';

const beyond = (offsets: readonly PartitionOffset[], ranges: readonly PartitionRange[]): number =>
  ranges.reduce((sum, range) => sum + Math.max(0, range.high - offsetIn(offsets, range)), 0);

/** Tells a service whether it has applied everything that had been published to it at some moment. */
export class ConsumerLag {
  constructor(private readonly store: ServiceStore) {}

  /** How many published messages have not been applied. Those that the broker has dropped still count. */
  async messages(ends?: readonly PartitionRange[]): Promise<number> {
    const { database } = this.store;
    const ranges = ends ?? (await this.ends());
    // Offsets first: a hole is noted in the transaction that moves them past it.
    const unread = beyond(await readOffsets(database, 'consumed'), ranges);
    return (await listHoles(database)).reduce((sum, { messages }) => sum + messages, unread);
  }

  /** The same for the consumer group, which is further behind after a rewind. */
  async ofGroup(): Promise<number> {
    const { transport, consumedTopics } = this.store;
    const [committed, ranges] = await Promise.all([transport.committed(consumedTopics), this.ends()]);
    const kept = ranges.map((range) => ({
      ...range,
      nextOffset: Math.max(range.low, offsetIn(committed, range)),
    }));
    return Math.max(beyond(kept, ranges), await this.messages(ranges));
  }

  /** Where the topics that it reads end now. */
  ends(): Promise<PartitionRange[]> {
    return this.store.transport.ranges(this.store.consumedTopics);
  }

  async hasReached(ends: readonly PartitionRange[]): Promise<boolean> {
    return (await this.messages(ends)) === 0;
  }
}
