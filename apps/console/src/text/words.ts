import type {
  Limit,
  MandateStatus,
  PaymentStatus,
  Rail,
  ReconciliationVerdict,
  Rule,
  Verdict,
} from '#contracts';
import { counted, money } from './format.js';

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

const ROLLING_UNITS: Readonly<Record<string, string>> = {
  W: 'week',
  D: 'day',
  TH: 'hour',
  TM: 'minute',
  TS: 'second',
};

function spanOf({ period, rolling = '' }: Limit): string {
  if (period) return `a ${period}`;
  if (rolling === '') return 'in all';
  const [, time = '', size, letter] = /^P(T?)(\d+)([A-Z])$/.exec(rolling) ?? [];
  const unit = ROLLING_UNITS[`${time}${letter}`];
  return `in any ${unit === undefined ? rolling : size === '1' ? unit : counted(Number(size), unit)}`;
}

export function describeLimit(limit: Limit, currency: string): string {
  const caps = [
    limit.maxAmount && money(limit.maxAmount, currency),
    limit.maxCount && counted(limit.maxCount, 'payment'),
  ];
  return `${caps.filter(Boolean).join(' and ')} ${spanOf(limit)}${limit.per ? ` for each ${limit.per}` : ''}`;
}

const LISTED = 6;

export function listed(names: readonly string[]): string {
  const rest = names.length - LISTED;
  return (names.slice(0, LISTED).join(', ') || 'None') + (rest > 0 ? ` and ${rest} more` : '');
}
