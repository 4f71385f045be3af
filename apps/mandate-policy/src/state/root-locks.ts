import { isTimeout, type EventStore, type LockedStreams, type Transaction } from '#eventing';

/** Less than a shared batch of decisions waits, so that none of them is given up because of this. */
const PATIENCE_MS = 250;
const ATTEMPTS = 8;

/**
 * For work under several agents' mandates. While one of them stays locked, as by a large amendment, this waits without
 * holding the others. Take these locks before any other.
 */
export async function lockRoots(
  tx: Transaction,
  eventStore: EventStore,
  rootIds: readonly string[],
): Promise<LockedStreams> {
  const ids = [...new Set(rootIds)];
  for (let attempt = 1; ids.length > 1 && attempt < ATTEMPTS; attempt++) {
    try {
      const [, streams] = await Promise.all([
        tx.query(`SAVEPOINT roots; SET LOCAL lock_timeout = ${PATIENCE_MS}`),
        eventStore.lock(tx, ids),
        tx.query('SET LOCAL lock_timeout TO DEFAULT; RELEASE roots'),
      ]);
      return streams;
    } catch (error) {
      if (!isTimeout(error)) throw error;
    }
    await tx.query('ROLLBACK TO roots');
    for (const id of ids)
      await Promise.all([
        tx.query('SELECT FROM streams WHERE id = $1 FOR UPDATE', [id]),
        tx.query('ROLLBACK TO roots'),
      ]);
    await tx.query('RELEASE roots');
  }
  return eventStore.lock(tx, ids);
}
