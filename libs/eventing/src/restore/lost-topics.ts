import type { Database } from '../database/database.js';
import { requeueAll } from '../relay/outbox.js';
import type { PartitionOffset, PartitionRange } from '../transport/transport.js';

export const LOST_TOPIC =
  'A topic is not the one that this database last saw, so the broker cannot show whether the database was restored. ' +
  'If it certainly was not, "outlay republish" resumes. Otherwise have a ledger export at hand.';

/** A topic only grows, so one that ends before what was published to it, or read from it, is another. Read `offsets` before `ranges`. */
export function hasLostTopic(
  offsets: readonly PartitionOffset[],
  ranges: readonly PartitionRange[],
): boolean {
  return offsets.some(
    ({ topic, partition, nextOffset }) =>
      nextOffset >
      (ranges.find((range) => range.topic === topic && range.partition === partition)?.high ?? 0),
  );
}

/** An operator's word that the database is whole and a topic was lost. Gives how many events are queued. */
export function republish(database: Database): Promise<number> {
  return database.transaction(async (tx) => {
    await tx.query('UPDATE service_state SET halted_reason = NULL WHERE halt_cause = $1', [LOST_TOPIC]);
    return requeueAll(tx);
  });
}
