import { OneWayMigration, parseStoredEvent, readValues, type Sql } from '#eventing';
import { linkAmendedAccounts } from '../mandates/amended-accounts.js';
import { addListedPayees, type ListingMandate } from '../directory/listed-payees.js';
import { storePayees } from '../directory/payee-rows.js';
import { evolve, type PayeeEvent, type PayeeState } from '../directory/payee-state.js';

const PAYEES_AT_ONCE = 2_000;
/** Terms may take 256 KiB. */
const MANDATES_AT_ONCE = 50;

export class PayeeAccounts1801000003000 extends OneWayMigration {
  async up(sql: Sql): Promise<void> {
    await sql.query(`
      ALTER TABLE payees ADD COLUMN agents text[] NOT NULL DEFAULT '{}', ADD COLUMN asking_key text, ADD COLUMN asked_at timestamptz;

      CREATE TABLE payee_accounts (
        payee_id text COLLATE "C" NOT NULL,
        kind text NOT NULL,
        recipient text COLLATE "C" NOT NULL,
        account text NOT NULL,
        name text NOT NULL,
        name_key text COLLATE "C" NOT NULL,
        groups text[] NOT NULL,
        -- For an open request: the agents that asked. Null where a person did.
        agents text[]
      );
      CREATE INDEX payee_accounts_by_id ON payee_accounts (payee_id);
      CREATE INDEX payee_accounts_by_recipient ON payee_accounts (recipient, kind);
      CREATE INDEX payee_accounts_by_name ON payee_accounts (name_key, kind);

      -- Each approved change of account, in both directions.
      CREATE TABLE account_links (
        recipient text COLLATE "C" NOT NULL,
        linked text COLLATE "C" NOT NULL,
        -- When a payee last moved to the first from the second, if one has.
        moved_at timestamptz,
        PRIMARY KEY (recipient, linked)
      );

      -- Of root mandates that are neither amended nor revoked.
      CREATE TABLE listed_payees (
        mandate_id text NOT NULL,
        root_id text NOT NULL,
        agent text NOT NULL,
        valid_until_ms bigint NOT NULL,
        payee_id text COLLATE "C" NOT NULL,
        recipient text COLLATE "C" NOT NULL,
        account text NOT NULL,
        name text NOT NULL,
        name_key text COLLATE "C" NOT NULL,
        PRIMARY KEY (mandate_id, payee_id)
      );
      CREATE INDEX listed_payees_by_recipient ON listed_payees (recipient, payee_id, name_key);
      CREATE INDEX listed_payees_by_id ON listed_payees (payee_id);
      CREATE INDEX listed_payees_by_name ON listed_payees (name_key);
    `);
    await replayPayees(sql);
    await listPayeesOfMandates(sql);
    const amended = await readValues(sql, 'SELECT id FROM mandates WHERE superseded_by IS NOT NULL');
    while (amended.length > 0) await linkAmendedAccounts(sql, amended.splice(-MANDATES_AT_ONCE));
    await sql.query(`
      CREATE INDEX payees_by_asking_key ON payees (asking_key, asked_at);
      ANALYZE payee_accounts, account_links, listed_payees;
    `);
  }
}

/** Only the events say which account was suspended, and what was rejected before the last request. */
async function replayPayees(sql: Sql): Promise<void> {
  for (let after = ''; ;) {
    const rows = await sql.query<{ id: string; messages: string[] }>(
      `SELECT id, (
         SELECT json_agg(message ORDER BY position) FROM events
         WHERE stream = 'payee/' || payees.id COLLATE "default" AND type NOT LIKE 'outlay.payee.text-erased.%'
       ) AS messages
       FROM payees WHERE id > $1 ORDER BY id LIMIT ${PAYEES_AT_ONCE}`,
      [after],
    );
    const last = rows.at(-1);
    if (!last) return;
    const states = rows.flatMap(
      ({ messages }) =>
        messages
          .map((message) => parseStoredEvent<PayeeEvent['type']>(message).event)
          .reduce<PayeeState | undefined>(evolve, undefined) ?? [],
    );
    await storePayees(sql, states);
    after = last.id;
  }
}

async function listPayeesOfMandates(sql: Sql): Promise<void> {
  for (let after = ''; ;) {
    const mandates = await sql.query<ListingMandate>(
      `SELECT id AS "mandateId", root_id AS "rootId", terms FROM mandates
       WHERE id > $1 AND task IS NULL AND status IN ('active', 'paused') ORDER BY id LIMIT ${MANDATES_AT_ONCE}`,
      [after],
    );
    const last = mandates.at(-1);
    if (!last) return;
    await addListedPayees(sql, mandates);
    after = last.mandateId;
  }
}
