import { z } from 'zod';
import { Actor, Amount, Instant, Money, PAYMENT_STATUSES, RAILS } from '../values.js';

export const RECONCILIATION_VERDICTS = ['verified_zero', 'discrepancies', 'not_verified'] as const;
export type ReconciliationVerdict = (typeof RECONCILIATION_VERDICTS)[number];

export const FINDING_KINDS = [
  'out_of_register',
  'absent_at_paypal',
  'amount_differs',
  'currency_differs',
  'payee_differs',
  'paid_twice',
  'paid_though_refused',
  'reversed',
  'disputed',
  'stuck',
  'unknown_debit',
] as const;
export type FindingKind = (typeof FINDING_KINDS)[number];

/** A person makes a finding `explained`. It becomes `closed` by itself, when the records no longer show it. */
export const FINDING_STATUSES = ['open', 'explained', 'closed'] as const;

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

export const RECORD_SOURCES = ['webhook', 'search', 'statement'] as const;
export type RecordSource = (typeof RECORD_SOURCES)[number];

export const REPORT_FORMATS = ['json', 'csv', 'xlsx'] as const;
export const REPORT_VIEWS = ['full', 'summary'] as const;
export const DATE_ORDERS = ['dmy', 'mdy'] as const;

export const RECONCILIATION_LIMITS = {
  /** Of an upload, and of what a zip or workbook unpacks to. */
  statementBytes: 200 * 1024 * 1024,
  /** Of the payments, findings and other movements of a full report, together. */
  reportItems: 200_000,
  summaryItems: 100,
} as const;

export const STATEMENT_TOO_LARGE: string = `The file is larger than ${RECONCILIATION_LIMITS.statementBytes / 2 ** 20} MiB. Download shorter periods.`;

/** From `from` up to, but not including, `to`. */
const period = { from: Instant, to: Instant };

/**
 * `GET /v1/reconciliation/findings?status&kind&cursor&limit` gives a page of these, newest first.
 * `GET /v1/reconciliation/findings/{id}` and `POST /v1/reconciliation/findings/{id}/explain` with `{note}` give one.
 */
export const Finding = z.object({
  id: z.string(),
  kind: z.enum(FINDING_KINDS),
  status: z.enum(FINDING_STATUSES),
  message: z.string(),
  /** When the money moved, which places the finding in a period. */
  at: Instant,
  openedAt: Instant,
  paymentId: z.string().optional(),
  /** PayPal's transaction id. */
  reference: z.string().optional(),
  amount: Amount,
  currency: z.string(),
  explanation: z.object({ note: z.string(), by: Actor, at: Instant }).optional(),
  closedAt: Instant.optional(),
});
export type Finding = z.infer<typeof Finding>;

export const OutOfRegister = Money.extend({
  reference: z.string(),
  at: Instant,
  counterparty: z.string().nullable(),
  sources: z.array(z.enum(RECORD_SOURCES)),
  beforeGoLive: z.boolean(),
  findingId: z.string(),
  /** The note, once a person has explained it. */
  explanation: z.string().optional(),
});
export type OutOfRegister = z.infer<typeof OutOfRegister>;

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
  byPayee: z.array(z.object({ name: z.string(), ...total })),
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
});
export type PeriodClose = z.infer<typeof PeriodClose>;

/** How a closed period differs now from the report that closed it. `was` and `now` are states; null is "not listed". */
export const Adjustment = Money.extend({
  closeId: z.string(),
  subject: z.enum(['payment', 'finding', 'movement']),
  id: z.string(),
  at: Instant,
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
  /** Only what our own PayPal app did: webhooks do not see the rest of the account. */
  webhooks: z.object({
    result: z.enum(['none_received', 'checking', 'all_matched', 'discrepancies']),
    received: z.int(),
    outOfRegister: z.int(),
  }),
  counts: z.object({
    payments: z.int(),
    /** Payments that PayPal has confirmed through any source. */
    matched: z.int(),
    outOfRegister: z.int(),
    openFindings: z.int(),
    movements: z.int(),
    /** Records that are not judged yet. Any blocks a verified zero. */
    waiting: z.int(),
  }),
  /** Open and explained ones. */
  findings: z.array(Finding),
  payments: z.array(ReportedPayment),
  totals: z.array(CurrencyTotals),
  refusals: z.array(z.object({ rule: z.string(), count: z.int() })),
  movements: z.array(Movement),
  /** The closes that overlap the period. */
  closes: z.array(PeriodClose),
  adjustments: z.array(Adjustment),
});
export type ReconciliationReport = z.infer<typeof ReconciliationReport>;

/** `POST /v1/reconciliation/sync`, with `?from&to` to read a period again or an older one. It answers once findings are up to date. */
export const SyncResult = z.object({
  rows: z.int(),
  /** The end of all that Transaction Search covers. */
  coveredUntil: Instant.nullable(),
  /** Why something could not be read or gives no coverage. */
  problems: z.array(z.string()),
  /** Records that are not judged yet. */
  waiting: z.int(),
  /** Missed webhooks that PayPal was asked to send again. */
  webhooksResent: z.int(),
});
export type SyncResult = z.infer<typeof SyncResult>;

/**
 * `POST /v1/statements?from&to&timeZone&complete&dateOrder&name` with the file's bytes gives one: 201, or 200 if it was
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
  payments: z.array(z.object({ currency: z.string(), ...total })),
  /** How many of the other rows are of each kind. */
  others: z.array(z.object({ kind: z.enum(MOVEMENT_KINDS), count: z.int() })),
  /** The first 100. `file` names a member of a zip. */
  problems: z.array(z.object({ line: z.int(), message: z.string(), file: z.string().optional() })),
  problemCount: z.int(),
  coverage: z.object(period).nullable(),
  whyNoCoverage: z.string().optional(),
  importedAt: Instant,
  by: Actor,
  withdrawal: z.object({ reason: z.string(), by: Actor, at: Instant }).optional(),
});
export type Statement = z.infer<typeof Statement>;
