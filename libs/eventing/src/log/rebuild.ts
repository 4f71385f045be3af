import { DATA_FORMAT } from '#contracts';
import type { Database } from '../database/database.js';
import { parseStoredEvent, type Projection } from './event-store.js';

export type ProgressListener = (done: number, total?: number) => void;

const BATCH_EVENTS = 1_000;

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
      'SELECT count(*)::int AS total FROM events',
    );
    for (let after = '0', done = 0; ;) {
      const rows = await tx.query<{ seq: string; message: string }>(
        'SELECT seq, message FROM events WHERE seq > $1 ORDER BY seq LIMIT $2',
        [after, BATCH_EVENTS],
      );
      const last = rows.at(-1);
      if (!last) return done;
      await projection.apply(
        tx,
        rows.map(({ message }) => parseStoredEvent(message)),
      );
      after = last.seq;
      done += rows.length;
      onProgress(done, total);
    }
  });
}
