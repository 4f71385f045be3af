import type { OutlayEvent, PeriodClose } from '#contracts';
import type { Projection, Sql, StoredEvent, Transaction } from '#eventing';
import { enqueue } from './queue.js';

type Of<Type extends OutlayEvent['type']> = OutlayEvent<Type>;

async function addWebhooks(tx: Sql, events: readonly Of<'outlay.webhook.received.v1'>[]): Promise<void> {
  if (events.length === 0) return;
  const rows = events.map(({ time, data }) => ({ at: time, ...data, ...data.sighting, sighting: undefined }));
  await tx.query(
    `INSERT INTO webhooks
     SELECT "eventId", "transmissionHash", "bodyHash", at, "transactionId", kind, state, amount, currency,
       array_to_string(accounts, ' '), "paymentId", "relatedId"
     FROM json_to_recordset($1) AS given ("eventId" text, "transmissionHash" text, "bodyHash" text, at timestamptz,
       "transactionId" text, kind text, state text, amount numeric, currency text, accounts text[],
       "paymentId" text, "relatedId" text)`,
    [JSON.stringify(rows)],
  );
  await enqueue(
    tx,
    events.flatMap(({ data: { sighting } }) =>
      sighting ? { subject: sighting.transactionId, at: sighting.at } : [],
    ),
  );
}

/** A finding that opens again keeps its explanation: it is about the same transfer. */
async function openFindings(tx: Sql, events: readonly Of<'outlay.finding.opened.v1'>[]): Promise<void> {
  if (events.length === 0) return;
  await tx.query(
    `INSERT INTO findings (id, kind, subject, payment_id, reference, message, at, amount, currency, opened_at)
     SELECT "findingId", kind, subject, "paymentId", "references"[1], message, at, amount, currency, time
     FROM json_to_recordset($1) AS given ("findingId" text, kind text, subject text, "paymentId" text,
       "references" text[], message text, at timestamptz, amount text, currency text, time timestamptz)
     ON CONFLICT (id) DO UPDATE SET closed_at = NULL, opened_at = excluded.opened_at, at = excluded.at,
       message = excluded.message, reference = excluded.reference`,
    [JSON.stringify(events.map(({ data, time }) => ({ ...data, time })))],
  );
}

function closeOf({ time, data: { closeId, ...facts } }: Of<'outlay.period.closed.v1'>): PeriodClose {
  return { id: closeId, ...facts, closedAt: time };
}

function statementFor(event: OutlayEvent): [text: string, parameters: unknown[]] | undefined {
  const { time } = event;
  switch (event.type) {
    case 'outlay.finding.redated.v1':
      return ['UPDATE findings SET at = $2 WHERE id = $1', [event.data.findingId, event.data.at]];
    case 'outlay.finding.closed.v1':
      return ['UPDATE findings SET closed_at = $2 WHERE id = $1', [event.data.findingId, time]];
    case 'outlay.finding.explained.v1': {
      const { findingId, note, by } = event.data;
      return ['UPDATE findings SET explanation = $2 WHERE id = $1', [findingId, { note, by, at: time }]];
    }
    case 'outlay.statement.imported.v1':
      return [
        `INSERT INTO statements VALUES ($1, $2, $3, $4)
         ON CONFLICT (id) DO UPDATE SET facts = $2, imported_at = $3, import_id = $4, withdrawal = NULL`,
        [event.data.statementId, event.data, time, event.id],
      ];
    case 'outlay.statement.withdrawn.v1': {
      const { statementId, reason, by } = event.data;
      return ['UPDATE statements SET withdrawal = $2 WHERE id = $1', [statementId, { reason, by, at: time }]];
    }
    case 'outlay.period.closed.v1': {
      const { closeId, from, to } = event.data;
      return ['INSERT INTO closes VALUES ($1, $2, $3, $4)', [closeId, from, to, closeOf(event)]];
    }
    default:
      return undefined;
  }
}

/** Openings are gathered into one statement, which is written before any other event that could concern them. */
async function apply(tx: Transaction, stored: readonly StoredEvent[]): Promise<void> {
  const events = stored.map(({ event }) => event);
  await addWebhooks(
    tx,
    events.filter((event) => event.type === 'outlay.webhook.received.v1'),
  );
  const openings: Of<'outlay.finding.opened.v1'>[] = [];
  for (const event of events) {
    if (event.type === 'outlay.finding.opened.v1') openings.push(event);
    const statement = statementFor(event);
    if (!statement) continue;
    await openFindings(tx, openings.splice(0));
    await tx.query(...statement);
  }
  await openFindings(tx, openings);
}

export const projection: Projection = { tables: ['webhooks', 'statements', 'findings', 'closes'], apply };
