import type { OutlayEvent } from '#contracts';
import { readValues, type EventStore, type Sql, type Transaction } from '#eventing';

/** For what concerns no single payment. Only the holder of `lockSending` writes to it. */
export const EXECUTOR_STREAM = 'executor';

const LISTED = 100;

export async function applyHaltEvent(
  sql: Sql,
  event: OutlayEvent<'executor.halted' | 'executor.resumed'>,
): Promise<void> {
  if (event.type === 'executor.halted')
    await sql.query('INSERT INTO halts (event_id, halted_at) VALUES ($1, $2)', [event.id, event.time]);
  else
    await sql.query('UPDATE halts SET resumed_at = $1, batch_prefix = $2 WHERE resumed_at IS NULL', [
      event.time,
      event.data.batchPrefix,
    ]);
}

/** The id of the event that halted the executor, if it has not resumed since. */
export async function openHalt(sql: Sql): Promise<string | undefined> {
  return (await readValues(sql, 'SELECT event_id FROM halts WHERE resumed_at IS NULL'))[0];
}

/** Stops all sending. `evidence` says what PayPal has, as the start of a sentence. Gives the message, unless it had halted already. */
export async function halt(
  tx: Transaction,
  eventStore: EventStore,
  evidence: string,
  references: readonly string[],
): Promise<string | undefined> {
  if (await openHalt(tx)) return undefined;
  const message =
    `${evidence}, and the database has no record of sending it. Either the database went back in time, or a second copy ` +
    'of this deployment is running. Budgets may show room that has been spent, and a retry may pay twice.';
  const data = { message, references: references.slice(0, LISTED) };
  await eventStore.record(tx, [{ type: 'executor.halted', stream: EXECUTOR_STREAM, data }]);
  return message;
}
