import { OneWayMigration, type Sql } from '#eventing';
import { linkAmendedAccounts } from '../mandates/amended-accounts.js';

/** Terms may take 256 KiB. */
const AT_ONCE = 50;

export class AmendedAccounts1801000004000 extends OneWayMigration {
  async up(sql: Sql): Promise<void> {
    const rows = await sql.query<{ id: string }>('SELECT id FROM mandates WHERE superseded_by IS NOT NULL');
    const ids = rows.map(({ id }) => id);
    while (ids.length > 0) await linkAmendedAccounts(sql, ids.splice(-AT_ONCE));
  }
}
