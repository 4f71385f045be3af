import type {
  FindingKind,
  MandateStatus,
  PaymentStatus,
  Rail,
  ReconciliationVerdict,
  Rule,
  Verdict,
} from '#contracts';
import { sentenceCase } from './figures.js';

/** Each tone has a shape of its own as well as a colour. */
export type Tone = 'good' | 'bad' | 'waiting' | 'doubt' | 'moving' | 'quiet';
export interface Label {
  readonly tone: Tone;
  readonly text: string;
}

export const STATUS_LABELS: Readonly<Record<PaymentStatus, Label>> = {
  paid: { tone: 'good', text: 'Paid' },
  denied: { tone: 'bad', text: 'Refused' },
  held: { tone: 'waiting', text: 'Held' },
  scheduled: { tone: 'waiting', text: 'Scheduled' },
  approved: { tone: 'moving', text: 'Approved' },
  awaiting_payer: { tone: 'waiting', text: 'Awaiting payer' },
  pending: { tone: 'moving', text: 'Pending' },
  unknown: { tone: 'doubt', text: 'Outcome unknown' },
  rejected: { tone: 'bad', text: 'Rejected' },
  failed: { tone: 'bad', text: 'Failed' },
  expired: { tone: 'quiet', text: 'Expired' },
  returned: { tone: 'quiet', text: 'Returned' },
};

export const VERDICT_LABELS: Readonly<Record<Verdict, Label>> = {
  ALLOW: { tone: 'good', text: 'Would be allowed' },
  HOLD: { tone: 'waiting', text: 'Would be held for a person' },
  DENY: { tone: 'bad', text: 'Would be refused' },
};

export const MANDATE_LABELS: Readonly<Record<MandateStatus, Label>> = {
  active: { tone: 'good', text: 'Active' },
  paused: { tone: 'waiting', text: 'Paused' },
  revoked: { tone: 'bad', text: 'Revoked' },
  superseded: { tone: 'quiet', text: 'Superseded' },
};

export const RECONCILIATION_LABELS: Readonly<Record<ReconciliationVerdict, Label>> = {
  verified_zero: { tone: 'good', text: 'Verified zero' },
  accounted_for: { tone: 'good', text: 'Accounted for' },
  discrepancies: { tone: 'bad', text: 'Discrepancies' },
  not_verified: { tone: 'doubt', text: 'Not verified' },
};

/** In the order in which they are checked. */
export const RULE_NAMES: Readonly<Record<Rule, string>> = {
  mandate: 'Mandate',
  amount: 'Amount',
  payee: 'Payee',
  audience: 'Audience',
  currency: 'Currency',
  window: 'Window',
  intent: 'Intent',
  evidence: 'Evidence',
};

export const RAIL_NAMES: Readonly<Record<Rail, string>> = {
  payout: 'Payout',
  order: 'Order',
  refund: 'Refund',
};

export function textsOf(labels: Readonly<Record<string, Label>>): Record<string, string> {
  return Object.fromEntries(Object.entries(labels).map(([value, { text }]) => [value, text]));
}

const REASON_NAMES: Readonly<Record<string, string>> = {
  unknown: 'No such mandate',
  // No rule gives it now, but a ledger can hold it.
  unsupported: 'Terms of a newer release',
  frozen: 'All spending is frozen',
  ap2_missing: 'No AP2 mandate came with it',
  ap2_invalid: 'Its AP2 mandate is not valid',
  ap2_constraint: 'Outside what its AP2 mandate allows',
  ap2_replayed: 'Its AP2 mandate was used before',
  precision: 'Too many decimals',
  per_payment: 'Above the most per payment',
  total: 'Above the most in all',
  period: 'Above a limit over time',
  count: 'Too many payments',
  budget: 'Above a shared budget',
  no_rate: 'No rate for a shared budget',
  duplicate: 'The invoice was paid before',
  possible_duplicate: 'Possible duplicate',
  rejected_before: 'Rejected before',
  account_change: "A change of the payee's account was asked for",
  approver_revoked: 'A key that approved it was revoked',
  pending: 'The payee is not approved yet',
  memo_not_allowed: 'The mandate allows no memo',
  mismatch: 'Another currency',
  invoice_total: 'More than is left of the invoice',
  instalment_held: 'Another instalment waits',
  higher_total: 'A higher total than the invoice had',
  document_not_found: 'No such document',
  no_document: 'A document is required',
  no_text: 'The document has no text',
  credit_note: 'A credit note',
  nothing_due: 'Nothing is due',
  other_invoice: 'The document is another invoice',
  other_currency: 'The invoice is in another currency',
  other_seller: 'The invoice is from another seller',
  over_amount_due: 'Above the amount due',
  other_total: 'The invoice has another total',
  other_account: 'The document names another PayPal address',
  direct_debit: 'Collected by direct debit',
  total_not_shown: 'The PDF does not show its total',
  other_recipient: 'To be paid to somebody else',
  invoice_type: 'Not an ordinary invoice',
  invoice_not_found: 'The invoice number is not in the evidence',
};

export const reasonName = (reason: string): string => REASON_NAMES[reason] ?? sentenceCase(reason);

export const FINDING_NAMES: Readonly<Record<FindingKind, string>> = {
  out_of_register: 'Paid without a decision',
  absent_at_paypal: 'Missing at PayPal',
  amount_differs: 'The amount differs',
  currency_differs: 'The currency differs',
  payee_differs: 'The payee differs',
  paid_twice: 'Paid twice',
  paid_though_refused: 'Paid though refused',
  reversed: 'Reversed or refunded',
  disputed: 'Disputed',
  stuck: 'Stuck',
  unknown_debit: 'An unknown debit',
  withdrawal: 'A withdrawal to review',
};
