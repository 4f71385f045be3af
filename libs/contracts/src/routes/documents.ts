import { Document } from '../api/documents.js';
import { ReasonDto } from './dtos.js';
import { ENDPOINTS } from './endpoints.js';
import { dto, optionalText } from './fields.js';
import { ADMIN, EVERYONE, routes } from './route.js';

const BYTES = { 'application/octet-stream': null };

export const documents = routes(ENDPOINTS.documents, {
  add: {
    roles: ['agent', 'admin', 'approver', 'finance'],
    summary: 'Add an invoice or another file, to give as evidence',
    description:
      "The body is the file's bytes, up to 10 MiB. The same bytes always get the same id, and 200 means that you had added them " +
      'before. 415 is a kind of file that Outlay does not read, and 422 one that is damaged, encrypted or ambiguous.',
    rawBody: BYTES,
    query: dto({ agent: optionalText().describe('For a person: the agent that may read it and pay it.') }),
    replies: { 200: Document, 201: Document },
  },
  get: {
    roles: EVERYONE,
    summary: 'What Outlay read in a document',
    replies: { 200: Document },
    forward: { to: 'mandate-policy' },
  },
  file: {
    roles: EVERYONE,
    summary: 'Download a document as it was added',
    replies: { 200: BYTES },
    forward: { to: 'mandate-policy' },
  },
  erase: {
    roles: ADMIN,
    summary: 'Erase a document',
    description: 'The erasure is recorded. Decisions keep its hash, and the ledger still verifies.',
    body: ReasonDto,
    replies: { 200: Document.pick({ id: true, sha256: true }) },
    forward: { to: 'mandate-policy' },
  },
});
