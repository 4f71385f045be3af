import { z } from 'zod';
import { PAYMENT_STATUSES } from '../payment-status.js';
import { STATEMENT_BYTES } from '../routes/endpoints.js';
import { Actor, Amount, Instant, Money, RAILS } from '../values.js';
import { Finding, OutOfRegister } from './findings.js';

export const RECONCILIATION_VERDICTS = [
  'verified_zero',
  'accounted_for',
  'discrepancies',
  'not_verified',
] as const;
export type ReconciliationVerdict = (typeof RECONCILIATION_VERDICTS)[number];

/** What a row of PayPal's records is. Only a `payment` that is a debit needs a decision. */
export const MOVEMENT_KINDS = [
  'payment',
  'withdrawal',
  'fee',
  'conversion',
  'funding',
  'reversal',
  'hold',
  'memo',
  'unknown',
] as const;

export const REPORT_FORMATS = ['json', 'csv', 'xlsx'] as const;
export const REPORT_VIEWS = ['full', 'summary'] as const;

export const RECONCILIATION_LIMITS = {
  statementBytes: STATEMENT_BYTES,
  /** Of the payments, findings and other movements of a full report, together. */
  reportItems: 200_000,
  summaryItems: 100,
  journalSummaryRows: 2_000,
  /** That have not ended. */
  expectedPayments: 1_000,
  findingsAtOnce: 500,
  metadataColumns: 100,
  /** All that a sheet holds, less the header. */
  workbookRows: 2 ** 20 - 1,
} as const;

/** From `from` up to, but not including, `to`. */
const period = { from: Instant, to: Instant };

export const Coverage = z.object({
  ...period,
  source: z.enum(['search', 'statement']),
  statementId: z.string().optional(),
  /** Who declared the file complete or, if it states its own period, uploaded it. */
  declaredBy: z.string().optional(),
});
export type Coverage = z.infer<typeof Coverage>;

export const Gap = z.object({ ...period, remedy: z.string() });
export type Gap = z.infer<typeof Gap>;

/** One approved payment. */
export const ReportedPayment = Money.extend({
  id: z.string(),
  /** When it was paid or, until then, approved. */
  at: Instant,
  status: z.enum(PAYMENT_STATUSES),
  /** `other_account` is an order that its payer paid from another PayPal account. */
  match: z.enum(['matched', 'unmatched', 'other_account']),
  agent: z.string(),
  task: z.string().optional(),
  mandateId: z.string(),
  approver: z.string().optional(),
  payeeId: z.string(),
  payeeName: z.string(),
  rail: z.enum(RAILS),
  paypalId: z.string().optional(),
  fee: Money.optional(),
});
export type ReportedPayment = z.infer<typeof ReportedPayment>;

/** A row of PayPal's records that is not an outgoing payment. Money out is negative. */
export const Movement = Money.extend({
  reference: z.string(),
  at: Instant,
  kind: z.enum(MOVEMENT_KINDS),
  /** PayPal's own name or code for it. */
  description: z.string(),
});
export type Movement = z.infer<typeof Movement>;

/** What was paid in one currency: in all, by each agent, and to each payee. */
const total = { count: z.int(), amount: Amount };
export const CurrencyTotals = z.object({
  currency: z.string(),
  ...total,
  byAgent: z.array(z.object({ name: z.string(), ...total })),
  byPayee: z
    .array(
      z.object({
        name: z.string(),
        payeeId: z.string().optional(),
        account: z.string().optional(),
        ...total,
      }),
    )
    .describe('One for each id, name and account. An older closed report has names alone.'),
});
export type CurrencyTotals = z.infer<typeof CurrencyTotals>;

/**
 * `POST /v1/reconciliation/closes` with `{from, to, timeZone?}` gives one (201), and `GET /v1/reconciliation/closes` a
 * page, newest first. `GET /v1/reconciliation/closes/{id}/report` gives the exact bytes whose SHA-256 is `reportHash`.
 */
export const PeriodClose = z.object({
  id: z.string(),
  ...period,
  timeZone: z.string(),
  verdict: z.enum(RECONCILIATION_VERDICTS),
  reportHash: z.string(),
  /** The ledger's signed checkpoint at the close. */
  checkpoint: z.string(),
  closedAt: Instant,
  by: Actor,
  replaces: z.string().optional().describe('The earlier close of the same period.'),
  replacedBy: z.string().optional(),
  stands: z.boolean().describe('Whether the verdict and all that the report listed are still the same.'),
  verdictNow: z.enum(RECONCILIATION_VERDICTS),
  adjustments: z
    .int()
    .nullable()
    .describe('How many. Null if it was replaced, or a restore lost its report.'),
  gapBefore: z.object(period).optional().describe('Time since the close before that no close covers.'),
});
export type PeriodClose = z.infer<typeof PeriodClose>;

/**
 * How a closed period differs now from the report that closed it. `was` and `now` are states; null is "not listed".
 * One of `coverage` or `verdict` runs from `at` until `to`, and has the amount 0 in XXX, the code for no currency.
 */
export const Adjustment = Money.extend({
  closeId: z.string(),
  subject: z.enum(['payment', 'finding', 'movement', 'coverage', 'verdict']),
  id: z.string(),
  at: Instant,
  to: Instant.optional(),
  was: z.string().nullable(),
  now: z.string().nullable(),
});
export type Adjustment = z.infer<typeof Adjustment>;

/**
 * `GET /v1/reconciliation?from&to&timeZone&format&view`. `from` and `to` are instants, or whole days of which both count;
 * without them it covers this month up to now. `view=summary` cuts each list to 100 items; `counts` is always whole.
 */
export const ReconciliationReport = z.object({
  verdict: z.enum(RECONCILIATION_VERDICTS),
  /** The verdict and its cause, in a sentence. */
  message: z.string(),
  /** What the verdict rests on, in a sentence. */
  basis: z.string(),
  account: z.string(),
  environment: z.string(),
  ...period,
  timeZone: z.string(),
  generatedAt: Instant,
  goLive: Instant,
  coverage: z.array(Coverage),
  gaps: z.array(Gap),
  /** Null when none was found but the period is not verified. */
  outOfRegister: z.array(OutOfRegister).nullable(),
  outOfRegisterTotals: z
    .array(z.object({ currency: z.string(), ...total }))
    .nullish()
    .describe(
      'Of all that `outOfRegister` would list, per currency, and null where that is. An older closed report lacks it.',
    ),
  /** Only what our own PayPal app did: webhooks do not see the rest of the account. */
  webhooks: z.object({
    result: z.enum(['none_received', 'checking', 'all_matched', 'discrepancies']),
    received: z.int(),
    /** Of those received, how many were never delivered, and were taken from PayPal's event list. */
    fromEventList: z.int(),
    outOfRegister: z.int(),
  }),
  counts: z.object({
    payments: z.int(),
    /** Payments that PayPal has confirmed through any source. */
    matched: z.int(),
    failed: z.int().describe('Payments that failed, expired or were returned.'),
    unsettled: z.int().describe('Payments that have no final outcome yet.'),
    missing: z
      .int()
      .describe("Payments that are recorded as paid, and that PayPal's books for that time lack."),
    outOfRegister: z.int(),
    unaccounted: z
      .int()
      .describe('Of those out of register, the ones that are neither expected nor accepted.'),
    accountedFor: z.int().describe('Expected and accepted debits, withdrawals among them.'),
    unaccountedWithdrawals: z.int().describe('Withdrawals that are neither expected nor accepted.'),
    explained: z
      .int()
      .describe(
        'Unknown debits and differences that a person explained, and debits whose type a person classed as harmless.',
      ),
    openFindings: z.int(),
    movements: z.int(),
    /** Records that are not judged yet. Any blocks a verified zero. */
    waiting: z.int(),
  }),
  /** All that are not closed, but for expected payments, which `outOfRegister` lists. */
  findings: z.array(Finding),
  payments: z.array(ReportedPayment),
  totals: z.array(CurrencyTotals),
  refusals: z.array(z.object({ rule: z.string(), count: z.int() })),
  movements: z.array(Movement),
  /** Money that left in other ways than as a payment, per currency: withdrawals, chargebacks and reversals, and explained unknown debits. */
  outflows: z.array(
    z.object({ kind: z.enum(['withdrawal', 'reversal', 'unknown']), currency: z.string(), ...total }),
  ),
  /** The closes that overlap the period. */
  closes: z.array(PeriodClose),
  /** Time between closes that none covers: within the period, or between it and the nearest close on either side. */
  closeGaps: z.array(z.object(period)),
  adjustments: z.array(Adjustment),
});
export type ReconciliationReport = z.infer<typeof ReconciliationReport>;

export const ReconciliationSetup = z.object({
  timeZone: z.string().nullable().describe('The accounting zone, if the deployment has one.'),
});
export type ReconciliationSetup = z.infer<typeof ReconciliationSetup>;

/** `POST /v1/reconciliation/sync`, reads `?from&to`, or else this month and whatever is due. It answers once findings are up to date. */
export const SyncResult = z.object({
  rows: z.int(),
  /** The end of all that Transaction Search covers. */
  coveredUntil: Instant.nullable(),
  /** Why something could not be read or gives no coverage. */
  problems: z.array(z.string()),
  /** Records that are not judged yet. */
  waiting: z.int(),
  /** Missed webhooks that were recovered from PayPal's event list. */
  webhooksResent: z.int(),
});
export type SyncResult = z.infer<typeof SyncResult>;
