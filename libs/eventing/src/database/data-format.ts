import { DATA_FORMAT, EVENT_CATALOG, type CloudEvent } from '#contracts';
import type { Sql } from './database.js';

/** SQL that fails on a database that may be a restored backup, or that holds data of a newer release. */
export const ASSERT_FIT = `assert_fit(${DATA_FORMAT})`;

/** Call it in the transaction that stores or applies the events: older replicas halt as these become visible. */
export async function raiseDataFormat(tx: Sql, events: readonly { event: CloudEvent }[]): Promise<void> {
  const format = events.reduce(
    (newest, { event }) => Math.max(newest, EVENT_CATALOG.get(event.type)?.format ?? 1),
    1,
  );
  if (format > 1)
    await tx.query('UPDATE service_state SET data_format = $1 WHERE data_format < $1', [format]);
}
