import { DATA_FORMAT } from '#contracts';
import type { Database } from '../database/database.js';
import type { Projection } from './event-store.js';
import { parseStoredEvent, readLog } from './read.js';

export type ProgressListener = (done: number, total?: number) => void;

/** Recreates a projection from the service's events, in one transaction: it is whole or untouched. */
export async function rebuild(
  database: Database,
  projection: Projection,
  onProgress: ProgressListener,
): Promise<number> {
  return database.transaction(async (tx) => {
    await tx.query(`SET LOCAL outlay.data_format = ${DATA_FORMAT}`);
    // Every writer locks its streams first, so this makes running replicas wait.
    await tx.query('LOCK TABLE streams IN EXCLUSIVE MODE');
    if (projection.tables.length > 0) await tx.query(`TRUNCATE ${projection.tables.join(', ')}`);
    const [{ total } = { total: 0 }] = await tx.query<{ total: number }>(
      'SELECT coalesce(sum(position), 0)::float8 AS total FROM streams',
    );
    for (let after = 0, done = 0; ;) {
      const entries = await readLog(tx, after);
      const last = entries.at(-1);
      if (!last) return done;
      await projection.apply(
        tx,
        entries.map(({ message }) => parseStoredEvent(message)),
      );
      after = last.seq;
      done += entries.length;
      onProgress(done, total);
    }
  });
}
