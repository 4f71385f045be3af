import type { CloudEvent } from '#contracts';
import { entriesOf, parseMessage, type Batch, type LogEntry } from '#eventing';

interface Reader {
  sql<Row>(text: string): Promise<Row[]>;
}

/** A service's events in order, as an operator would unpack them. `batches` selects rows of `events`. */
export async function storedEvents(
  reader: Reader,
  schema: string,
  batches = `${schema}.events`,
): Promise<(LogEntry & { event: CloudEvent })[]> {
  const rows = await reader.sql<Batch>(
    `SELECT seq::float8, messages, seq NOT IN (SELECT seq FROM ${schema}.outbox) AS "isPublished" FROM ${batches} ORDER BY seq`,
  );
  return rows.flatMap(entriesOf).map((entry) => ({ ...entry, event: parseMessage(entry.message).event }));
}
