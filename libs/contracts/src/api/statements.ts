import { z } from 'zod';
import { Actor, Amount, Instant } from '../values.js';
import { MOVEMENT_KINDS, RECONCILIATION_LIMITS } from './reconciliation.js';

export const DATE_ORDERS = ['dmy', 'mdy'] as const;

export const STATEMENT_TOO_LARGE: string = `The file is larger than ${RECONCILIATION_LIMITS.statementBytes / 2 ** 20} MiB. Download shorter periods.`;

/** Debits that take money out of the account. That of a hold or a conversion stays in it. */
export const PAID_OUT_KINDS = ['payment', 'withdrawal', 'unknown', 'reversal', 'funding', 'fee'] as const;

export const PaidOut = z.object({
  currency: z.string(),
  amount: Amount,
  parts: z
    .array(z.object({ kind: z.enum(PAID_OUT_KINDS), count: z.int(), amount: Amount }))
    .describe('`fee` counts the fees of other rows too.'),
});
export type PaidOut = z.infer<typeof PaidOut>;

/**
 * `POST /v1/statements?from&to&timeZone&complete&dateOrder&name&replace` with the file's bytes gives one: 201, or 200 if it was
 * imported before; a file that cannot be used at all gets a 422 problem. `GET /v1/statements` gives a page, newest first.
 * `GET /v1/statements/{id}` and `POST /v1/statements/{id}/withdraw` with `{reason}` give one.
 */
export const Statement = z.object({
  id: z.string(),
  name: z.string().optional(),
  /** `lost`: a restore lost its rows, and it counts for nothing until it is imported again. */
  status: z.enum(['imported', 'withdrawn', 'lost']),
  sha256: z.string(),
  rows: z.int(),
  /** The outgoing payments in it, per currency. */
  payments: z.array(z.object({ currency: z.string(), count: z.int(), amount: Amount })),
  /** All that left the account, per currency. A statement whose rows an earlier release dropped has none. */
  paidOut: z.array(PaidOut).optional(),
  /** How many of the other rows are of each kind. */
  others: z.array(z.object({ kind: z.enum(MOVEMENT_KINDS), count: z.int() })),
  /** The first 100. `file` names a member of a zip. */
  problems: z.array(z.object({ line: z.int(), message: z.string(), file: z.string().optional() })),
  problemCount: z.int(),
  coverage: z.object({ from: Instant, to: Instant }).nullable(),
  whyNoCoverage: z.string().optional(),
  /** What makes its coverage doubtful. */
  warnings: z.array(z.string()),
  importedAt: Instant,
  by: Actor,
  withdrawal: z.object({ reason: z.string(), by: Actor, at: Instant }).optional(),
});
export type Statement = z.infer<typeof Statement>;

/** What a file holds. Reading it records nothing. */
export const StatementPreview = Statement.pick({
  rows: true,
  payments: true,
  others: true,
  problems: true,
  problemCount: true,
}).extend({
  paidOut: z.array(PaidOut),
  days: z
    .object({ first: z.string(), last: z.string() })
    .nullable()
    .describe("Of its first and its last row, in the file's own zone."),
  zones: z.array(z.string()).describe('As its rows name them.'),
  statedPeriod: z.object({ from: Instant, to: Instant }).nullable().describe('An STL or TRR states its own.'),
  incomplete: z.string().nullable().describe('Why it cannot be whole.'),
});
export type StatementPreview = z.infer<typeof StatementPreview>;

/** A name that statements give to debits, and that Outlay cannot class by itself. */
export const RowType = z.object({
  name: z.string(),
  kind: z.enum(MOVEMENT_KINDS),
  debits: z.int(),
  /** These stay findings under any kind but `payment`. */
  withCounterparty: z.int(),
  classed: z.object({ note: z.string(), by: Actor, at: Instant }).optional(),
});
export type RowType = z.infer<typeof RowType>;
