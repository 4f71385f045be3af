import { createHash } from 'node:crypto';
import type { Readable } from 'node:stream';
import { Injectable } from '@nestjs/common';
import {
  actorOf,
  DOCUMENT_TOO_LARGE,
  documentIdOf,
  LIMITS,
  type Caller,
  type Document,
  type DocumentReference,
} from '#contracts';
import { Database, EventStore, readValues } from '#eventing';
import { Problem, StorageQuotaWorker } from '#service';
import { Turns } from '../turns.js';
import { DocumentReader } from './document-reader.js';
import { erasureOf, mayRead, readDocuments } from './document-rows.js';

const notFound = (): Problem => Problem.notFound('There is no document with this id, or it was erased.');

async function bytesFrom(body: Readable): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    // Destroying the request would close the connection that the refusal needs.
    for await (const chunk of body.iterator({ destroyOnReturn: false }) as AsyncIterable<Buffer>) {
      if ((size += chunk.length) > LIMITS.documentBytes) throw Problem.tooLarge(DOCUMENT_TOO_LARGE);
      chunks.push(chunk);
    }
  } catch (error) {
    throw body.errored ? Problem.invalidField('body', 'was cut off') : error;
  }
  if (size === 0) throw Problem.invalidField('body', "is empty; send the file's bytes");
  return Buffer.concat(chunks);
}

/** Files that agents give as evidence. They may hold personal data, and never leave this service in an event. */
@Injectable()
export class DocumentsService {
  /** A caller has one file in memory and in the reader's queue, so others wait for at most one of its files. */
  private readonly turns = new Turns(1);

  constructor(
    private readonly database: Database,
    private readonly eventStore: EventStore,
    private readonly reader: DocumentReader,
    private readonly quota: StorageQuotaWorker,
  ) {}

  add(
    body: Readable,
    agent: string | undefined,
    caller: Caller,
    signal: AbortSignal,
  ): Promise<{ document: Document; isNew: boolean }> {
    const adding = this.turns.take(caller.name, async () => {
      if (caller.role === 'agent' && (agent ?? caller.name) !== caller.name)
        throw Problem.forbidden('An agent adds documents only for itself.');
      const owner = caller.role === 'agent' ? caller.name : agent;
      return this.store(await bytesFrom(body), owner === undefined ? [] : [owner], caller, signal);
    });
    return adding.finally(() => body.resume());
  }

  async get(id: string, caller: Caller): Promise<Document> {
    const stored = (await readDocuments(this.database, [id])).get(id);
    if (!stored || !mayRead(caller, stored)) throw notFound();
    const { agents, ...document } = stored;
    return document;
  }

  async file(id: string, caller: Caller): Promise<{ document: Document; bytes: Buffer }> {
    const document = await this.get(id, caller);
    const [bytes] = await this.turns.take(`download ${caller.name}`, () =>
      readValues<Uint8Array>(this.database, 'SELECT file FROM documents WHERE id = $1', [id]),
    );
    if (!bytes) throw notFound();
    return { document, bytes: Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length) };
  }

  async erase(id: string, reason: string | undefined, caller: Caller): Promise<DocumentReference> {
    const { sha256 } = await this.get(id, caller);
    await this.database.transaction((tx) =>
      this.eventStore.record(tx, [erasureOf(id, { reason, by: actorOf(caller) })]),
    );
    return { id, sha256 };
  }

  /** A file that only others have added is read and counted like a new one, so that no answer tells of them. */
  private async store(
    bytes: Buffer,
    owners: string[],
    caller: Caller,
    signal: AbortSignal,
  ): Promise<{ document: Document; isNew: boolean }> {
    const sha256 = createHash('sha256').update(bytes).digest('hex');
    const id = documentIdOf(sha256);
    // Its age starts again, so that it is not erased just before it is used.
    const known = await this.database.query(
      'UPDATE documents SET added_at = clock_timestamp() WHERE id = $1 AND agents @> $2 RETURNING id',
      [id, owners],
    );
    if (known.length === 0) {
      if (!this.quota.keepsText(caller.name, true))
        throw Problem.tooManyRequests(
          "This agent has used up today's storage, so the file was not stored. It is counted anew each UTC day.",
          3_600,
        );
      const { text, ...content } = await this.reader.read(bytes, signal);
      await this.database.query(
        `INSERT INTO documents (id, sha256, agents, added_at, content, text, file) VALUES ($1, $2, $3, clock_timestamp(), $4, $5, $6)
         ON CONFLICT (id) DO UPDATE SET agents = documents.agents || excluded.agents, added_at = excluded.added_at`,
        [id, sha256, owners, JSON.stringify(content), text, bytes],
      );
      this.quota.charge(caller.name, bytes.length + Buffer.byteLength(text));
    }
    return { document: await this.get(id, caller), isNew: known.length === 0 };
  }
}
