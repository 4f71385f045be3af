import type { OutlayEvent } from '#contracts';
import type { Projection, Sql, StoredEvent, Transaction } from '#eventing';
import { accountingStatementFor } from './accounting-projection.js';
import { storableJson } from './book-rows.js';
import { enqueue } from './queue.js';
import { shortHash } from './webhook-hashes.js';

type Of<Type extends OutlayEvent['type']> = OutlayEvent<Type>;
const OPENINGS = ['finding.opened', 'finding.withdrawal-opened', 'finding.expected'] as const;
type Opening = Of<(typeof OPENINGS)[number]>;

const isOpening = (event: OutlayEvent): event is Opening =>
  (OPENINGS as readonly string[]).includes(event.type);

async function addWebhooks(tx: Sql, events: readonly Of<'webhook.received'>[]): Promise<void> {
  if (events.length === 0) return;
  const rows = events.map(({ time, data }) => ({
    at: time,
    ...data.sighting,
    eventId: data.eventId,
    transmissionHash: shortHash(data.transmissionHash),
    bodyHash: shortHash(data.bodyHash),
  }));
  const stored = tx.query(
    `INSERT INTO webhooks (event_id, transmission_hash, body_hash, at, transaction_id, kind, state, amount, currency,
       accounts, payment_id, related_id)
     SELECT "eventId", decode("transmissionHash", 'hex'), decode("bodyHash", 'hex'), at, "transactionId", kind, state, amount, currency,
       array_to_string(accounts, ' '), "paymentId", "relatedId"
     FROM json_to_recordset($1) AS given ("eventId" text, "transmissionHash" text, "bodyHash" text, at timestamptz,
       "transactionId" text, kind text, state text, amount numeric, currency text, accounts text[],
       "paymentId" text, "relatedId" text)`,
    [JSON.stringify(rows)],
  );
  const items = events.flatMap(({ data: { sighting } }) =>
    sighting ? { subject: sighting.transactionId, at: sighting.at } : [],
  );
  await Promise.all([stored, enqueue(tx, items)]);
}

/**
 * A finding that opens again keeps its explanation and acceptance: it is about the same transfer. One that becomes
 * expected keeps the time at which it opened, which shows that the payment came first.
 */
async function openFindings(tx: Sql, events: readonly Opening[]): Promise<void> {
  if (events.length === 0) return;
  await tx.query(
    `INSERT INTO findings (id, kind, subject, payment_id, reference, message, at, amount, currency, opened_at, expected_id)
     SELECT "findingId", kind, subject, "paymentId", "references"[1], message, at, amount, currency, time,
       "expectedPaymentId"
     FROM json_to_recordset($1) AS given ("findingId" text, kind text, subject text, "paymentId" text,
       "references" text[], message text, at timestamptz, amount text, currency text, time timestamptz, "expectedPaymentId" text)
     ON CONFLICT (id) DO UPDATE SET closed_at = NULL, at = excluded.at, expected_id = excluded.expected_id,
       opened_at = CASE WHEN excluded.expected_id IS NULL THEN excluded.opened_at ELSE findings.opened_at END,
       message = excluded.message, reference = excluded.reference`,
    [JSON.stringify(events.map(({ data, time }) => ({ ...data, time })))],
  );
}

function statementFor(event: OutlayEvent): [text: string, parameters: unknown[]] | undefined {
  const { time } = event;
  switch (event.type) {
    case 'finding.redated':
      return ['UPDATE findings SET at = $2 WHERE id = $1', [event.data.findingId, event.data.at]];
    case 'finding.closed':
      return ['UPDATE findings SET closed_at = $2 WHERE id = $1', [event.data.findingId, time]];
    case 'finding.explained': {
      const { findingId, note, by } = event.data;
      return ['UPDATE findings SET explanation = $2 WHERE id = $1', [findingId, { note, by, at: time }]];
    }
    case 'statement.imported':
      return [
        `INSERT INTO statements (id, facts, imported_at, import_id) VALUES ($1, $2, $3, $4)
         ON CONFLICT (id) DO UPDATE SET facts = $2, imported_at = $3, import_id = $4, withdrawal = NULL`,
        [event.data.statementId, event.data, time, event.id],
      ];
    case 'statement.withdrawn': {
      const { statementId, reason, by } = event.data;
      return ['UPDATE statements SET withdrawal = $2 WHERE id = $1', [statementId, { reason, by, at: time }]];
    }
    case 'statement.type-classed': {
      const { name, kind, note, by } = event.data;
      return [
        `WITH classed AS (
           INSERT INTO type_classes (name, kind, classed) VALUES ($1, $2, $3)
           ON CONFLICT (name) DO UPDATE SET kind = $2, classed = $3
         )
         INSERT INTO queue (subject, at, awaits)
         SELECT transaction_id, at, 'catch_up' FROM book_rows WHERE kind = 'unknown' AND description = $1 AND amount < 0`,
        [name, kind, storableJson({ note, by, at: time })],
      ];
    }
    case 'accounts.set': {
      const { version, mapping, by } = event.data;
      const view = { mapping, version, setBy: by, setAt: time };
      return ['INSERT INTO account_mappings (version, view) VALUES ($1, $2)', [version, view]];
    }
    case 'period.closed': {
      const { closeId: id, ...facts } = event.data;
      return [
        'INSERT INTO closes (id, from_at, to_at, view) VALUES ($1, $2, $3, $4)',
        [id, facts.from, facts.to, { id, ...facts, closedAt: time }],
      ];
    }
    default:
      return accountingStatementFor(event);
  }
}

/** What a person has said about a finding stays, whatever is said later. */
async function addNote(tx: Sql, { type, data, time }: OutlayEvent): Promise<void> {
  if (!('findingId' in data && 'by' in data)) return;
  const note = {
    action: type.split('.')[1],
    note: 'note' in data ? data.note : undefined,
    by: data.by,
    at: time,
  };
  await tx.query('UPDATE findings SET notes = notes || $2::jsonb WHERE id = $1', [data.findingId, note]);
}

/** Openings are gathered into one statement, which is written before any other event that could concern them. */
async function apply(tx: Transaction, stored: readonly StoredEvent[]): Promise<void> {
  const events = stored.map(({ event }) => event);
  await addWebhooks(
    tx,
    events.filter((event) => event.type === 'webhook.received'),
  );
  const openings = new Map<string, Opening>();
  const flush = async (): Promise<void> => {
    await openFindings(tx, [...openings.values()]);
    openings.clear();
  };
  for (const event of events) {
    const statement = statementFor(event);
    // One statement cannot change a row twice.
    if (statement || openings.has(event.streamid)) await flush();
    if (statement) await tx.query(...statement);
    else if (isOpening(event)) openings.set(event.streamid, event);
    await addNote(tx, event);
  }
  await flush();
}

export const projection: Projection = {
  tables: [
    'webhooks',
    'statements',
    'findings',
    'closes',
    'type_classes',
    'expected_payments',
    'account_mappings',
  ],
  apply,
};
