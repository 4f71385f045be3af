import { ConsistencyProof, CosignedCheckpoints, LedgerVerification, StoredRecord } from '../api/ledger.js';
import { Trace } from '../api/trace.js';
import { ENDPOINTS } from './endpoints.js';
import { choice, dto, wholeNumber } from './fields.js';
import { EVERYONE, READERS, routes } from './route.js';

const MAX_SIZE = 999_999_999_999;
const TEXT = { 200: { 'text/plain': null } };

export const trace = routes(ENDPOINTS.trace, {
  trace: {
    roles: EVERYONE,
    summary: "Trace a payment from its id or any of PayPal's",
    description: 'An agent can trace only its own payments.',
    replies: { 200: Trace },
  },
  bundle: {
    roles: EVERYONE,
    summary: 'The trace as a bundle, which `outlay verify` checks offline',
    description: '409 means that not every record has its proof.',
    query: dto({
      documents: choice(['true', 'false']).optional().describe("Carry the files of the payment's documents."),
    }),
    replies: { 200: { 'application/jsonl': null } },
  },
});

export const ledger = routes(ENDPOINTS.ledger, {
  verify: {
    roles: READERS,
    summary: 'Verify the whole ledger',
    description: 'If a fresh pass takes over 20 seconds, the answer is that of the last finished one.',
    query: dto({
      fresh: choice(['true', 'false'])
        .optional()
        .describe('False answers with the last finished pass, and starts none.'),
    }),
    replies: { 200: LedgerVerification },
    forward: { to: 'ledger' },
  },
  checkpoint: {
    roles: READERS,
    summary: 'The newest checkpoint, a C2SP signed note',
    query: dto({
      cosigned: choice(['true', 'false'])
        .optional()
        .describe('True waits up to two seconds for the witnesses that are not known to be down.'),
    }),
    replies: TEXT,
    forward: { to: 'ledger' },
  },
  cosigned: {
    roles: READERS,
    summary: 'The newest checkpoints that witnesses have cosigned',
    replies: { 200: CosignedCheckpoints },
    forward: { to: 'ledger' },
  },
  export: {
    roles: READERS,
    summary: 'Export the ledger',
    description: 'A record a line, then a signed checkpoint. `outlay verify` checks it offline.',
    replies: { 200: { 'application/jsonl': null } },
    forward: { to: 'ledger' },
  },
  proof: {
    roles: READERS,
    summary: 'Prove one record, as a C2SP .tlog-proof',
    replies: TEXT,
    forward: { to: 'ledger' },
  },
  record: {
    roles: READERS,
    summary: 'Read one record as it is stored, such as one that a fault names',
    replies: { 200: StoredRecord },
    forward: { to: 'ledger' },
  },
  consistency: {
    roles: READERS,
    summary: 'Prove that the ledger has only grown between two sizes',
    query: dto({
      from: wholeNumber(1, MAX_SIZE).describe('The size of the older checkpoint.'),
      to: wholeNumber(1, MAX_SIZE).optional().describe("The newest checkpoint's size by default."),
    }),
    replies: { 200: ConsistencyProof },
    forward: { to: 'ledger' },
  },
});
