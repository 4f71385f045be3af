import { toMessage, type CloudEvent, type LedgerTrace } from '#contracts';
import { fromRecord, type LedgerRecord } from '#ledger-proofs';
import { marksOf, readInvoiceNumber, type Bill } from '#spending';
import { until, type SeparateOutlay } from '#testing';
import {
  appendEvents,
  connectPostgres,
  Database,
  parseMessage,
  readStreams,
  type SignedEvent,
} from '#eventing';
import { invoiceNumber } from './load.js';

// A million payments through the API would take most of an hour, so the tables are filled with copies of a real one.
// The copies have their own ids, invoices, positions and hashes, and the original's signature, account and amount.

const BATCH = 5_000;

const FIRST_MS = Date.now() - 23 * 3_600_000;

/** A million take 14 hours, all within the day that a tier adds up. */
export const fillerId = (number: number): string =>
  `pay-${(FIRST_MS + 50 * number).toString(36).toUpperCase().padStart(10, '0')}${'0'.repeat(16)}`;

/** The services must be idle meanwhile. */
export async function fillWithCopies(
  outlay: SeparateOutlay,
  paymentId: string,
  count: number,
): Promise<void> {
  await Promise.all([fillPolicy(outlay, paymentId, count), fillLedger(outlay, paymentId, count)]);
  await outlay.sql('VACUUM (ANALYZE)');
}

async function fillPolicy(outlay: SeparateOutlay, paymentId: string, count: number): Promise<void> {
  const [original] = await outlay.sql<Bill>(
    'SELECT recipient, payee, agent, stream AS "rootId", cents FROM mandate_policy.payments WHERE id = $1',
    [paymentId],
  );
  const database = new Database(connectPostgres({ url: outlay.database?.url ?? '' }, 'mandate_policy'));
  const { rootId } = original as Bill;
  const stream = (await readStreams(database, [rootId])).map(({ message }) => parseMessage(message));
  const decision = stream.find(({ message }) => message.includes(paymentId)) as SignedEvent;
  for (let first = 1; first <= count; first += BATCH) {
    const copies = Array.from({ length: Math.min(BATCH, count - first + 1) }, (_unused, offset) => {
      const invoice = invoiceNumber(first + offset);
      const marks = marksOf({ ...(original as Bill), invoice: readInvoiceNumber(invoice) }, 'counted');
      return { id: fillerId(first + offset), position: stream.length + first + offset, invoice, marks };
    });
    const events = copies.map(({ id, position }) => ({
      ...decision,
      event: { ...decision.event, streamposition: position },
      message: decision.message.replaceAll(paymentId, id),
    }));
    await appendEvents(database, events, { publish: false });
    await outlay.sql(
      `WITH original AS (
         SELECT payments FROM mandate_policy.payments WHERE id = $1
       ), copies AS (
         SELECT * FROM json_to_recordset($2) AS copy (id text, position bigint, invoice text, marks bigint[])
       ), filed AS (
         INSERT INTO mandate_policy.bill_marks SELECT unnest(marks), id FROM copies
       ), kept AS (
         INSERT INTO mandate_policy.proposal_texts (payment_id, salt, content, evidence_mark)
         SELECT id, salt, content, hashtextextended(id, 0) FROM copies, mandate_policy.proposal_texts WHERE payment_id = $1
       )
       INSERT INTO mandate_policy.payments SELECT copy.* FROM copies, original, LATERAL jsonb_populate_record(payments, jsonb_build_object(
         'id', id, 'invoice', invoice, 'decision_position', position, 'idempotency_key', encode(sha256(id::bytea), 'hex'))) AS copy`,
      [paymentId, JSON.stringify(copies)],
    );
  }
  await database.close();
}

/** The ledger checks no signature of an event that already waits for it, and chains it like any other. */
async function fillLedger(outlay: SeparateOutlay, paymentId: string, count: number): Promise<void> {
  const { proof } = await outlay.admin.must<LedgerTrace>('GET', `/v1/trace/${paymentId}`);
  const approval = proof.records.find(({ record }) => record.includes('outlay.payment.approved'));
  const original = fromRecord(approval?.record ?? '') as LedgerRecord;
  for (let first = 1; first <= count; first += BATCH) {
    const ids = Array.from({ length: Math.min(BATCH, count - first + 1) }, (_unused, at) =>
      fillerId(first + at),
    );
    await outlay.sql(
      `WITH copies AS MATERIALIZED (SELECT id, gen_random_uuid() AS event_id FROM json_array_elements_text($1) AS id),
         closed AS (UPDATE ledger.head SET open_incarnation = NULL)
       INSERT INTO ledger.waiting (event_id, message)
       SELECT event_id, replace(replace($2, $3, id), $4, event_id::text) FROM copies`,
      [JSON.stringify(ids), toMessage(original), paymentId, (JSON.parse(original.text) as CloudEvent).id],
    );
  }
  const isChained = async (): Promise<boolean> =>
    (await outlay.sql('SELECT FROM ledger.head WHERE open_incarnation IS NOT NULL')).length > 0;
  await until(isChained, { timeoutMs: 600_000 });
}
