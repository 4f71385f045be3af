import { randomUUID } from 'node:crypto';
import { FIRST_LINK, fromRecord, Frontier, leafHash, toRecord, type LedgerRecord } from '#ledger-proofs';
import { marksOf, readInvoiceNumber, type Bill } from '#spending';
import type { SeparateOutlay } from '#testing';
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

async function fillLedger(outlay: SeparateOutlay, paymentId: string, count: number): Promise<void> {
  const existing = await outlay.sql<{ record: string }>('SELECT record FROM ledger.records ORDER BY idx');
  const original = fromRecord(
    existing.find(({ record }) => record.includes('outlay.payment.approved'))?.record ?? '',
  ) as LedgerRecord;
  const tree = new Frontier();
  let link = FIRST_LINK;
  for (const { record } of existing) tree.append((link = leafHash(record)));
  for (let first = 1; first <= count; first += BATCH) {
    const rows = Array.from({ length: Math.min(BATCH, count - first + 1) }, (_unused, offset) => {
      const [id, index] = [fillerId(first + offset), tree.size];
      const record = toRecord({ ...original, text: original.text.replace(paymentId, id) }, index, link);
      const hashes = tree
        .append((link = leafHash(record)))
        .map((hash) => Buffer.from(hash, 'base64').toString('hex'));
      return { id, index, record, hashes: hashes.join(''), event_id: randomUUID() };
    });
    await outlay.sql(
      `WITH given AS (SELECT * FROM json_to_recordset($1) AS given (id text, index bigint, record text, hashes text, event_id uuid)),
         indexed AS (INSERT INTO ledger.refs SELECT 'i:' || id, index FROM given)
       INSERT INTO ledger.records (idx, event_id, hashes, record) SELECT index, event_id, decode(hashes, 'hex'), record FROM given`,
      [JSON.stringify(rows)],
    );
  }
}
