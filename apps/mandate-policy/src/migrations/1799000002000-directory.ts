import type { MigrationInterface, QueryRunner } from 'typeorm';

const DASHES =
  '-\u058a\u05be\u1400\u1806\u2010\u2012\u2013\u2014\u2015\u2053\u2212\u2e17\u2e1a\u2e3a\u2e3b\u2e40\u2e5d\u301c\u3030\u30a0\u{10d6e}\u{10ead}';
const SEARCHED = `version_id, payee, audience, capture_id, invoice, amount`;
const FROM_DECISION = `data #>> '{standings,0,mandateId}', data #>> '{proposal,payee}', data #>> '{proposal,audience}',
  data #>> '{proposal,captureId}', data #>> '{proposal,invoice}', (data #>> '{proposal,amount}')::numeric`;
const decisionOf = (payment: string): string =>
  `(SELECT message::jsonb #> '{event,data}' AS data FROM events
    WHERE events.stream = ${payment}.stream AND position = ${payment}.decision_position OFFSET 0) AS decision`;

export class Directory1799000002000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      -- A task has the name of its root.
      ALTER TABLE mandates ADD COLUMN name text;
      CREATE INDEX mandates_by_name ON mandates (name) WHERE name IS NOT NULL AND task IS NULL;
      CREATE INDEX mandates_in_force ON mandates (root_id) WHERE task IS NULL AND status <> 'superseded';
      CREATE INDEX events_of_versions ON events (stream) WHERE type LIKE 'outlay.mandate.registered.%';

      CREATE TABLE shared_budgets (name text COLLATE "C" PRIMARY KEY, definition json NOT NULL);

      CREATE TABLE payees (
        id text COLLATE "C" PRIMARY KEY,
        name text NOT NULL,
        status text NOT NULL,
        groups text[] NOT NULL,
        approved_groups text[] NOT NULL,
        asking_agent text,
        state json NOT NULL
      );
      CREATE INDEX payees_by_status ON payees (status, id);
      CREATE INDEX payees_by_asking_agent ON payees (asking_agent) WHERE asking_agent IS NOT NULL;

      -- Not a projection, like proposal_texts.
      CREATE TABLE payee_texts (
        payee_id text COLLATE "C",
        version integer,
        asked_at timestamptz NOT NULL,
        salt text NOT NULL,
        content text NOT NULL,
        PRIMARY KEY (payee_id, version)
      );

      ALTER TABLE payments
        ADD COLUMN version_id text, ADD COLUMN payee text, ADD COLUMN audience text, ADD COLUMN capture_id text,
        ADD COLUMN invoice text, ADD COLUMN amount numeric,
        ADD COLUMN approvals json, ADD COLUMN repeat_positions bigint[];
      UPDATE payments SET (${SEARCHED}) = (SELECT ${FROM_DECISION} FROM ${decisionOf('payments')});

      -- Release 1 leaves the new columns empty, during a rollout and after a rollback.
      CREATE FUNCTION fill_from_decision() RETURNS trigger LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
      BEGIN
        SELECT ${FROM_DECISION} INTO ${SEARCHED.replace(/\w+/g, 'NEW.$&')} FROM ${decisionOf('NEW')};
        RETURN NEW;
      END $$;
      CREATE TRIGGER fill_from_decision BEFORE INSERT ON payments FOR EACH ROW
        WHEN (NEW.amount IS NULL) EXECUTE FUNCTION fill_from_decision();

      -- Apart, so that a flood of denials does not slow the sum for a limit per payee.
      CREATE INDEX payments_by_payee ON payments (payee, id) WHERE verdict <> 'DENY';
      CREATE INDEX denials_by_payee ON payments (payee, id) WHERE verdict = 'DENY';
      CREATE INDEX payments_by_audience ON payments (audience, id);
      CREATE INDEX payments_by_amount ON payments (amount);
      CREATE INDEX payments_by_capture ON payments (capture_id, id) WHERE capture_id IS NOT NULL;
      CREATE INDEX payments_by_invoice_number ON payments (invoice, id) WHERE invoice IS NOT NULL;

      -- Unicode's dashes, as far as NFKC leaves them.
      CREATE FUNCTION without_dashes(text) RETURNS text LANGUAGE sql IMMUTABLE AS $$ SELECT translate($1, '${DASHES}', '') $$;
      CREATE INDEX payments_by_folded_invoice ON payments (without_dashes(invoice_key)) WHERE invoice_key IS NOT NULL;
    `);
  }

  down(): Promise<void> {
    return Promise.reject(new Error('Restore a backup instead'));
  }
}
