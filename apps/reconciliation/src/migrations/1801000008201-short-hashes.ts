import { TableRewrite, type Rewrite } from '#eventing';

/** The first 16 bytes of a hash tell a replay as well as its 64 digits, which its event keeps. */
export class ShortHashes1801000008201 extends TableRewrite {
  protected readonly rewrite: Rewrite = {
    table: 'webhooks',
    key: 'event_id',
    create: `
      CREATE TABLE rewritten (
        at timestamptz NOT NULL,
        event_id text CONSTRAINT webhooks_by_id PRIMARY KEY,
        -- Null for an event that was taken from PayPal's list.
        transmission_hash bytea,
        body_hash bytea NOT NULL,
        transaction_id text, kind text, state text, amount numeric, currency text, accounts text,
        payment_id text, related_id text
      );
      CREATE INDEX webhooks_by_transmission ON rewritten (transmission_hash);
      CREATE INDEX webhooks_by_time ON rewritten (at);
      CREATE INDEX webhooks_by_transaction ON rewritten (transaction_id);
      CREATE INDEX webhooks_by_payment ON rewritten (payment_id);
      CREATE INDEX webhooks_by_related ON rewritten (related_id) WHERE related_id IS NOT NULL`,
    kept: 'at, event_id, transaction_id, kind, state, amount, currency, accounts, payment_id, related_id',
    changed: {
      transmission_hash: `CASE WHEN NOT starts_with(transmission_hash, 'event-list:') THEN decode(left(transmission_hash, 32), 'hex') END`,
      body_hash: `decode(left(body_hash, 32), 'hex')`,
    },
  };
}
