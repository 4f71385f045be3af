import { OneWayMigration, type Sql } from '#eventing';

/** SQL cannot search packed events, so this comes before they are packed. */
export class RatesAndReport1801000006100 extends OneWayMigration {
  async up(sql: Sql): Promise<void> {
    await sql.query(`
      CREATE TABLE rates (
        pair text COLLATE "C" NOT NULL,
        day date NOT NULL,
        from_currency text NOT NULL,
        to_currency text NOT NULL,
        -- As it was stated.
        rate text NOT NULL,
        version integer NOT NULL,
        PRIMARY KEY (pair, day)
      );

      ALTER TABLE payments ADD factors jsonb, ADD intent text, ADD reason text, ADD metadata jsonb,
        ADD charged_fee_cents bigint, ADD answered_at timestamptz;
      UPDATE payments SET (intent, reason, metadata) = (
          SELECT data #>> '{proposal,intent}', data #>> '{breaches,0,reason}', data #> '{proposal,metadata}' FROM (
            SELECT message::jsonb #> '{event,data}' AS data FROM events
            WHERE events.stream = payments.stream AND position = decision_position OFFSET 0
          ) AS decision
        ),
        charged_fee_cents = CASE WHEN outcome #>> '{fee,currency}' = currency THEN ceil(100 * (outcome #>> '{fee,amount}')::numeric) END,
        answered_at = CASE WHEN verdict = 'HOLD' THEN approved_at END;
      UPDATE payments SET answered_at = (event ->> 'time')::timestamptz FROM (
        SELECT message::jsonb -> 'event' AS event FROM events WHERE type LIKE 'outlay.payment.rejected.%' OFFSET 0
      ) AS rejected
      WHERE id = event #>> '{data,paymentId}' AND event #> '{data,breaches,0}' IS NULL
        AND event #>> '{data,review,by,role}' NOT IN ('agent', 'system');
      CREATE INDEX payments_by_reason ON payments (reason, id) WHERE reason IS NOT NULL;
      CREATE INDEX payments_by_request_id ON payments ((metadata ->> 'paypal_request_id')) WHERE metadata ->> 'paypal_request_id' IS NOT NULL;
      CREATE INDEX payments_by_metadata ON payments USING gin (metadata jsonb_path_ops) WHERE metadata IS NOT NULL;
    `);
  }
}
