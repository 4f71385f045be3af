import { z } from 'zod';
import { DocumentReference } from './documents.js';
import { Instant } from '../values.js';

/** `docs/ledger.md` says what each kind means and what evidence finds it. */
export const FAULT_KINDS = [
  'edited',
  'removed',
  'inserted',
  'reordered',
  'truncated',
  'rewritten',
  'resigned',
  'checkpoint',
  'signature',
  'gap',
  'duplicate',
  'unapproved',
  'cap',
  'text',
  'tree',
  'anchor',
  'witness',
] as const;
export type FaultKind = (typeof FAULT_KINDS)[number];

export const LedgerFault = z.object({
  kind: z.enum(FAULT_KINDS),
  message: z.string(),
  first: z.int().optional().describe('The index of the first record concerned, from 0.'),
  last: z.int().optional(),
  line: z.int().optional().describe('Where that is in the file or export, from 1.'),
  lastLine: z.int().optional(),
});
export type LedgerFault = z.infer<typeof LedgerFault>;

export const Witnessed = z.object({
  quorum: z.int(),
  records: z.int().describe('How many records, from the first, that many witnesses have cosigned.'),
  at: Instant.nullable().describe('The earliest of their times; null without a quorum.'),
  witnesses: z.array(z.object({ name: z.string(), records: z.int(), at: Instant.nullable() })),
});
export type Witnessed = z.infer<typeof Witnessed>;

export const CosignedCheckpoints = z.object({
  items: z.array(z.string()).describe('For each witness, the newest checkpoint that it has cosigned.'),
});
export type CosignedCheckpoints = z.infer<typeof CosignedCheckpoints>;

export const LedgerReport = z.object({
  intact: z.boolean(),
  records: z.int(),
  faults: z.array(LedgerFault).describe('The first 1,000.'),
  faultCount: z.int(),
  pending: z
    .array(z.string())
    .describe('Payments whose approval may still be on its way to the ledger; the first 1,000.'),
  unchecked: z.array(z.string()).describe('What this check could not show, as sentences.'),
  checkpoint: z.object({ origin: z.string(), size: z.int(), root: z.string() }).nullable(),
  writers: z
    .array(z.object({ service: z.string(), kid: z.string(), x: z.string() }))
    .describe('The keys that the ledger vouches for.'),
  witnessed: Witnessed.optional().describe("When witnesses' keys were given."),
  documents: z
    .array(DocumentReference.extend({ isCarried: z.boolean() }))
    .optional()
    .describe("For a bundle: its decision's documents, and whether it has their very files."),
});
export type LedgerReport = z.infer<typeof LedgerReport>;

export const LedgerVerification = LedgerReport.extend({
  verifiedAt: Instant.describe('When the pass over the whole ledger began.'),
  behind: z
    .int()
    .nullable()
    .optional()
    .describe(
      'How many events the services have published that are not chained yet; null while the broker is out of reach.',
    ),
});
export type LedgerVerification = z.infer<typeof LedgerVerification>;

export const ConsistencyProof = z.object({
  from: z.int(),
  to: z.int(),
  proof: z.array(z.string()).describe('RFC 6962 hashes in base64, deepest first.'),
});
export type ConsistencyProof = z.infer<typeof ConsistencyProof>;

export const ProvenRecord = z.object({
  index: z.int(),
  record: z.string().describe('The bytes that were hashed.'),
  proof: z.array(z.string()).describe('RFC 6962 hashes in base64, deepest first.'),
});
export type ProvenRecord = z.infer<typeof ProvenRecord>;

export const StoredRecord = z.object({
  index: z.int(),
  record: z
    .string()
    .describe('As it is stored now. It is not verified, and if it was altered it need not be JSON.'),
});
export type StoredRecord = z.infer<typeof StoredRecord>;
