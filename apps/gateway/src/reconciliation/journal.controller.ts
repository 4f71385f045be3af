import { Readable } from 'node:stream';
import { Controller, Query, Req, Res } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import pLimit from 'p-limit';
import { ZipFile } from 'yazl';
import { API, itemsOf } from '#api';
import {
  INTERNAL_ROUTES,
  LIMITS,
  ROUTES,
  SLOW,
  type Accounts,
  type BooksWithDocuments,
  type Caller,
  type QueryOf,
} from '#contracts';
import { attachmentOf, CallerOf, Problem, Route } from '#service';
import { documentFileName } from '#words';
import { UpstreamsService } from '../upstreams/upstreams.service.js';

const LOOKED_UP_AT_ONCE = 8;

/** The journal is `reconciliation`'s. A layout also needs the directory's groups and the documents, which `mandate-policy` has. */
@Controller()
export class JournalController {
  constructor(private readonly upstreams: UpstreamsService) {}

  @Route(ROUTES.reconciliation.journal)
  async download(
    @Query() query: QueryOf<typeof ROUTES.reconciliation.journal>,
    @CallerOf() caller: Caller,
    @Req() request: FastifyRequest,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    const { layout, documents, currency, from, to, timeZone } = query;
    const { upstreams } = this;
    if (layout === undefined) {
      if (documents ?? currency)
        throw Problem.invalidField(documents ? 'documents' : 'currency', 'needs a layout');
      return upstreams.forward('reconciliation', request, reply, SLOW);
    }
    if (query.view ?? (query.format ?? 'csv') !== 'csv')
      throw Problem.invalidField(query.view ? 'view' : 'format', 'cannot go with a layout');
    const accounts = await upstreams.ask<Accounts>('reconciliation', ROUTES.accounts.read, { caller });
    const groups = await this.groupsIn(accounts, caller);
    const body = {
      layout,
      currency,
      from,
      to,
      timeZone,
      accounts,
      groups,
      withDocuments: documents === 'true',
    };
    const { method, path } = INTERNAL_ROUTES.books;
    const call = { method, path, body, caller, repeatable: true, ...SLOW };
    if (!body.withDocuments) return upstreams.forward('reconciliation', request, reply, call);
    const books = await upstreams.call<BooksWithDocuments>('reconciliation', call);
    const { zip, erased } = await this.pack(books, caller);
    await reply
      .type('application/zip')
      .headers({
        ...books.headers,
        'outlay-documents': books.documents.length - erased,
        'outlay-erased-documents': erased,
        'content-disposition': attachmentOf(books.fileName.replace(/\w+$/, 'zip')),
      })
      .send(zip);
  }

  private async groupsIn(
    { mapping }: Accounts,
    caller: Caller,
  ): Promise<{ name: string; payeeIds: string[] }[]> {
    const groups = [...new Set(mapping?.rules?.flatMap(({ group }) => group ?? []))].map((name) => ({
      name,
      payeeIds: [] as string[],
    }));
    for (const { name, payeeIds } of groups) {
      const first = API.payees.list({ query: { group: name, limit: LIMITS.pageItems } });
      for await (const { id } of itemsOf(first, (call) => this.upstreams.askPolicy(call, { caller })))
        payeeIds.push(id);
    }
    return groups;
  }

  /** Each file is fetched only when the zip has come to it. */
  private async pack(
    { fileName, base64, documents }: BooksWithDocuments,
    caller: Caller,
  ): Promise<{ zip: Readable; erased: number }> {
    const names = await pLimit(LOOKED_UP_AT_ONCE).map(documents, ({ row, id }) =>
      this.upstreams.askPolicy(API.documents.get({ id }), { caller }).then(
        (document) => `documents/${row}-${documentFileName(id, document)}`,
        (error: unknown) => {
          if (!(error instanceof Problem && error.status === 404)) throw error;
        },
      ),
    );
    const zip = new ZipFile();
    const output = zip.outputStream as Readable;
    zip.on('error', (error: Error) => output.destroy(error));
    zip.addBuffer(Buffer.from(base64, 'base64'), fileName);
    for (const [at, { id }] of documents.entries())
      if (names[at])
        zip.addReadStreamLazy(names[at], (done) => {
          this.upstreams.bytes('mandate-policy', { ...API.documents.file({ id }), caller }).then(
            (bytes) => done(null, Readable.from([bytes])),
            (error: Error) => output.destroy(error),
          );
        });
    zip.end();
    return { zip: output, erased: names.filter((name) => !name).length };
  }
}
