import { TableRewrite, type Rewrite } from '#eventing';

const IS_DONE = `status = 'paid' AND NOT is_escalated AND progress #> '{outcome,resolution}' IS NULL`;
const IDS = ['payoutBatchId', 'payoutItemId', 'transactionId', 'orderId', 'captureId', 'refundId'].map(
  (field) => `progress #>> '{outcome,paypalIds,${field}}'`,
);

/** Of a payment that PayPal has shown as paid, only its ids are ever read again. */
export class PaidExecutions1801000008200 extends TableRewrite {
  protected readonly rewrite: Rewrite = {
    table: 'executions',
    key: 'payment_id',
    create: `
      CREATE TABLE rewritten (
        payment_id text CONSTRAINT executions_by_id PRIMARY KEY,
        status text NOT NULL,
        is_escalated boolean NOT NULL,
        progress json,
        paid_ids json,
        CONSTRAINT has_one_form CHECK ((progress IS NULL) <> (paid_ids IS NULL))
      );
      CREATE INDEX executions_in_need ON rewritten (status) WHERE status = 'unknown' OR is_escalated`,
    kept: 'payment_id, status, is_escalated',
    changed: {
      progress: `CASE WHEN NOT (${IS_DONE}) THEN progress END`,
      paid_ids: `CASE WHEN ${IS_DONE} THEN array_to_json(ARRAY[${IDS.join(', ')}]) END`,
    },
  };
}
