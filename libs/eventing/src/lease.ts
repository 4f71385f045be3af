import { randomUUID } from 'node:crypto';
import type { Sql } from './database/database.js';
import { hasRows } from './database/queries.js';

/**
 * Lets one replica at a time do a job that calls the network, and so cannot hold a transaction open. A holder that
 * was paused can wake after it has lost the lease, so the job must be harmless when done twice.
 */
export class Lease {
  private readonly holder = randomUUID();

  constructor(
    private readonly name: string,
    private readonly durationMs: number,
  ) {}

  /** Takes the lease, or extends it if it is ours. */
  async acquire(sql: Sql): Promise<boolean> {
    return hasRows(
      sql,
      `INSERT INTO leases (name, holder, expires_at) VALUES ($1, $2, clock_timestamp() + $3 * interval '1 ms')
       ON CONFLICT (name) DO UPDATE SET holder = excluded.holder, expires_at = excluded.expires_at
       WHERE leases.holder = excluded.holder OR leases.expires_at < clock_timestamp()
       RETURNING name`,
      [this.name, this.holder, this.durationMs],
    );
  }

  async release(sql: Sql): Promise<void> {
    await sql.query('DELETE FROM leases WHERE name = $1 AND holder = $2', [this.name, this.holder]);
  }
}
