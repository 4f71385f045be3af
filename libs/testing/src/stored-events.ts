import { gunzipSync } from 'node:zlib';
import type { CloudEvent } from '#contracts';

interface Reader {
  sql<Row>(text: string): Promise<Row[]>;
}

export const linesIn = (packed: Buffer): string[] => gunzipSync(packed).toString().split('\n');

/** A service's events in order, as an operator would unpack them. `batches` selects rows of `events`. */
export async function storedEvents(
  reader: Reader,
  schema: string,
  batches = `${schema}.events`,
): Promise<{ seq: number; message: string; isPublished: boolean; event: CloudEvent }[]> {
  const rows = await reader.sql<{ seq: number; messages: Buffer; isPublished: boolean }>(
    `SELECT seq::float8, messages, seq NOT IN (SELECT seq FROM ${schema}.outbox) AS "isPublished" FROM ${batches} ORDER BY seq`,
  );
  return rows.flatMap(({ seq, messages, isPublished }) =>
    linesIn(messages).map((message, at, all) => ({
      seq: seq + 1 + at - all.length,
      message,
      isPublished,
      event: (JSON.parse(message) as { event: CloudEvent }).event,
    })),
  );
}
