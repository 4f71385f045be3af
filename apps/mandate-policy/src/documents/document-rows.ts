import type {
  Actor,
  Caller,
  Document,
  DocumentContent,
  DocumentReference,
  PaymentDocument,
} from '#contracts';
import type { NewEvent, Sql } from '#eventing';
import type { CitedDocuments } from '#spending';
import { documentStream } from '../streams.js';

interface DocumentRow extends DocumentReference {
  readonly agents: readonly string[];
  readonly content: DocumentContent;
  readonly text: string;
  readonly size: number;
  readonly added_at: Date;
}

export type StoredDocuments = ReadonlyMap<string, Document & Pick<DocumentRow, 'agents'>>;

export const NO_DOCUMENTS: StoredDocuments = new Map();

/** With `maxTextBytes`, a longer text is left out, and `hasText` still tells of it. */
export async function readDocuments(
  sql: Sql,
  ids: readonly string[],
  maxTextBytes?: number,
): Promise<StoredDocuments> {
  if (ids.length === 0) return NO_DOCUMENTS;
  const rows = await sql.query<DocumentRow>(
    `SELECT id, sha256, agents, content, added_at, octet_length(file) AS size,
       CASE WHEN octet_length(text) > $2::int THEN '' ELSE text END AS text
     FROM documents WHERE id = ANY($1)`,
    [ids, maxTextBytes],
  );
  return new Map(
    rows.map(({ id, sha256, agents, content, text, size, added_at: addedAt }) => [
      id,
      { id, sha256, ...content, sizeBytes: size, addedAt: addedAt.toISOString(), text, agents },
    ]),
  );
}

export const mayRead = (
  { role, name }: Pick<Caller, 'role' | 'name'>,
  { agents }: Pick<DocumentRow, 'agents'>,
): boolean => role !== 'agent' || agents.includes(name);

/** Without a reader, they are those of a payment that has been decided. */
export function citedAmong(
  stored: StoredDocuments,
  ids: readonly string[],
  reader?: Pick<Caller, 'role' | 'name'>,
): CitedDocuments | undefined {
  if (ids.length === 0) return undefined;
  const found = ids.flatMap((id) => stored.get(id) ?? []).filter((each) => !reader || mayRead(reader, each));
  return { found, missing: ids.filter((id) => !found.some((each) => each.id === id)) };
}

/** Those that a decision records. */
export async function readCited(
  sql: Sql,
  references: readonly { id: string }[] = [],
): Promise<CitedDocuments | undefined> {
  const ids = references.map(({ id }) => id);
  return citedAmong(await readDocuments(sql, ids), ids);
}

export async function readPaymentDocuments(
  sql: Sql,
  references: readonly DocumentReference[],
  caller: Caller,
): Promise<PaymentDocument[]> {
  const stored = await readDocuments(
    sql,
    references.map(({ id }) => id),
  );
  return references.map(({ id, sha256 }) => {
    const document = stored.get(id);
    // Since it was erased, another agent may have added it.
    if (!document || !mayRead(caller, document)) return { id, sha256, content: null };
    const { id: _id, sha256: _sha256, agents, addedAt, ...content } = document;
    return { id, sha256, content };
  });
}

export const erasureOf = (documentId: string, why: { reason?: string | undefined; by: Actor }): NewEvent => ({
  type: 'document.erased',
  stream: documentStream(documentId),
  data: { documentId, ...why },
});
