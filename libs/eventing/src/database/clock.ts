import type { Sql } from './database.js';

/** The one clock that all replicas share. Whatever decides by the time reads this, and not its own. */
export async function readClockMs(sql: Sql): Promise<number> {
  const [row] = await sql.query<{ now: Date }>('SELECT clock_timestamp() AS now');
  return (row as { now: Date }).now.getTime();
}
