import { z } from 'zod';
import { Amount, Instant } from '../values.js';
import { RECONCILIATION_VERDICTS } from './reconciliation.js';

const Cell = z.string().nullable();

/** One movement of money. Money out and fees are negative. Each key of a proposal's metadata adds `metadata.<key>`. */
export const JournalRow = z.looseObject({
  date: z.string().describe("The day in the journal's zone."),
  gross: Amount,
  fee: Amount.nullable().describe('Null where release 1 stored the row, which kept no fees.'),
  net: Amount,
  currency: z.string(),
  counterparty: Cell,
  paypalId: Cell,
  payment: Cell,
  invoice: Cell,
  audience: Cell,
  intent: Cell,
  agent: Cell,
  mandate: Cell,
  approvers: Cell,
  refundedCapture: Cell,
  accountedFor: z.enum(['decision', 'expected', 'accepted', 'explained', 'unaccounted', 'not_needed']),
  accountedBy: Cell,
  category: Cell,
  kind: z.string(),
  status: z.enum(['done', 'pending', 'reversed', 'unconfirmed']),
  description: Cell,
  time: Instant,
  payeeId: Cell,
  account: Cell,
});
export type JournalRow = z.infer<typeof JournalRow>;

/** Of all the period's rows. The last three are the headers' counts. */
export const JournalSummary = z.object({
  rows: z.int(),
  totals: z.array(
    z.object({ currency: z.string(), count: z.int(), gross: Amount, fee: Amount, net: Amount }),
  ),
  gaps: z.int(),
  unknownFees: z.int(),
  fileOnlyRows: z.int(),
});
export type JournalSummary = z.infer<typeof JournalSummary>;

/** The rows against the balances of their sources, for the time that these cover. */
export const JournalBalance = z.object({
  result: z
    .enum(['agrees', 'differs', 'unchecked'])
    .describe('`unchecked` if a source gave no balances for some of it.'),
  checks: z.array(
    z.object({
      from: Instant,
      to: Instant,
      source: z.enum(['search', 'statement']),
      currency: z.string(),
      change: Amount.describe('In the total balance, which holds leave as it is.'),
      net: Amount.describe("Of the journal's rows."),
      difference: Amount.describe('`net` less `change`.'),
    }),
  ),
});
export type JournalBalance = z.infer<typeof JournalBalance>;

export const Journal = z.object({
  from: Instant,
  to: Instant,
  timeZone: z.string(),
  verdict: z.enum(RECONCILIATION_VERDICTS),
  columns: z.array(z.string()),
  items: z.array(JournalRow),
  balance: JournalBalance,
  summary: JournalSummary.optional().describe('With `view=summary`.'),
});
export type Journal = z.infer<typeof Journal>;
