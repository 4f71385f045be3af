import type { Breach, LimitUsage, MandateStatus, Payee, Proposal, Rule, Terms } from '#contracts';
import {
  centsRoundedUp,
  decimalsOf,
  formatAmount,
  hasValidPrecision,
  isPayPalCurrency,
  toCents,
  type Cents,
} from '#money';
import { mentionsAmount, mentionsName } from './evidence.js';
import { describePeriod } from './periods.js';
import { atLeastZero, limitUsageOf, type Usage } from './usage.js';

/** A mandate or task as it stands at one instant. */
export interface Link {
  readonly mandateId: string;
  readonly terms: Terms;
  readonly status: MandateStatus;
  readonly usage: Usage;
}

export interface Circumstances {
  readonly nowMs: number;
  readonly frozen: boolean;
  /** The payment that has reserved or paid the proposal's invoice. */
  readonly invoiceHeldBy?: string | undefined;
}

type Finding = Omit<Breach, 'rule' | 'mandateId'>;
export type RuleCheck = (
  link: Link,
  proposal: Omit<Proposal, 'mandateId'>,
  circumstances: Circumstances,
) => Finding[];

const quoted = (text: string | undefined): string => JSON.stringify(text ?? '');
const when = (breached: boolean, reason: string, message: () => string): Finding[] =>
  breached ? [{ reason, message: message() }] : [];

const STOPS: Readonly<Record<Exclude<MandateStatus, 'active'>, string>> = {
  revoked: 'The mandate has been revoked for good. Ask its owner for a new one.',
  superseded: 'The mandate has been replaced by an amended one. List your mandates and use the new id.',
  paused: 'The mandate is paused. Nothing can be paid until its owner resumes it.',
};

const mandate: RuleCheck = ({ status }, _proposal, { frozen }) => [
  ...(status === 'active' ? [] : [{ reason: status, message: STOPS[status] }]),
  ...when(
    frozen,
    'frozen',
    () => 'All spending is frozen. Nothing can be paid until an admin lifts the freeze.',
  ),
];

/** Compares face values, whatever the proposal's currency: that is a later rule's business. */
const amount: RuleCheck = ({ terms, usage }, proposal, { nowMs, invoiceHeldBy }) => {
  const cents = centsRoundedUp(proposal.amount);
  const currency = isPayPalCurrency(proposal.currency) ? proposal.currency : terms.currency;
  const show = (value: Cents): string => `${formatAmount(value, terms.currency)} ${terms.currency}`;
  const perPayment = toCents(terms.maxPerPayment);
  const left = atLeastZero(toCents(terms.maxTotal) - usage.reserved - usage.spent);
  const overTotal = (): Finding => ({
    reason: 'total',
    message: `${proposal.amount} is more than the ${show(left)} that remains of the total. Ask the mandate's owner for more.`,
    remaining: formatAmount(left, terms.currency),
  });
  return [
    ...when(cents <= 0n, 'not_positive', () => 'The amount must be more than zero.'),
    ...when(
      !hasValidPrecision(proposal.amount, currency),
      'precision',
      () =>
        `${currency} takes ${decimalsOf(currency) === 0 ? 'no' : 'at most two'} decimals, and amounts are never rounded.`,
    ),
    ...when(
      cents > perPayment,
      'per_payment',
      () =>
        `${proposal.amount} is more than the cap of ${show(perPayment)} for one payment. Do not split it; ask the mandate's owner.`,
    ),
    ...(cents > left ? [overTotal()] : []),
    ...limitUsageOf(terms, usage, nowMs).flatMap((limit) => overLimit(limit, cents, terms.currency)),
    ...when(
      invoiceHeldBy !== undefined,
      'duplicate',
      () =>
        `Invoice ${quoted(proposal.invoice)} is already paid, or being paid, by ${invoiceHeldBy}. Do not pay it again.`,
    ),
  ];
};

function overLimit(limit: LimitUsage, cents: Cents, currency: string): Finding[] {
  const resetsAt = limit.resetsAt ?? undefined;
  const resets =
    resetsAt === undefined ? '' : ` It ${limit.period ? 'resets' : 'begins to free up'} at ${resetsAt}.`;
  const findings: Finding[] = [];
  const left =
    limit.maxAmount === undefined
      ? undefined
      : atLeastZero(toCents(limit.maxAmount) - toCents(limit.usedAmount));
  if (left !== undefined && cents > left) {
    const remaining = formatAmount(left, currency);
    const message = `Only ${remaining} ${currency} remains of the limit of ${limit.maxAmount} ${describePeriod(limit)}.${resets}`;
    findings.push({ reason: 'period', message, remaining, resetsAt });
  }
  if (limit.maxCount !== undefined && limit.usedCount >= limit.maxCount) {
    const message = `No payment remains of the limit of ${limit.maxCount} ${describePeriod(limit)}.${resets}`;
    findings.push({ reason: 'count', message, resetsAt });
  }
  return findings;
}

export function payeeIn(terms: Terms, id: string | undefined): Payee | undefined {
  return terms.payees.find((payee) => payee.id === id);
}

export const PAYPAL_ID = /^[A-Za-z0-9-]{1,64}$/;

const payee: RuleCheck = ({ terms }, { payee: id, captureId }) => {
  const listed = payeeIn(terms, id);
  if (!listed)
    return when(
      true,
      'not_listed',
      () => `The mandate does not list the payee ${quoted(id)}. Pay only the payees it lists.`,
    );
  if (listed.rail !== 'refund') {
    return when(
      captureId !== undefined,
      'not_listed',
      () => `The payee ${quoted(id)} is not listed for refunds. Leave out captureId.`,
    );
  }
  const allowed =
    captureId !== undefined &&
    PAYPAL_ID.test(captureId) &&
    (listed.anyCapture === true || listed.captures?.includes(captureId));
  return when(
    !allowed,
    'not_listed',
    () => `The mandate does not list the capture ${quoted(captureId)}. Give a listed captureId.`,
  );
};

const listedIn =
  (list: 'audiences' | 'intents', field: 'audience' | 'intent'): RuleCheck =>
  ({ terms }, { [field]: value }) =>
    when(
      value === undefined || !terms[list].includes(value),
      'not_listed',
      () => `The mandate does not list the ${field} ${quoted(value)}. Pay only for the ${list} it lists.`,
    );

const currency: RuleCheck = ({ terms }, proposal) =>
  when(
    proposal.currency !== terms.currency,
    'mismatch',
    () => `The mandate pays in ${terms.currency} only, not in ${quoted(proposal.currency)}.`,
  );

const window: RuleCheck = ({ terms }, _proposal, { nowMs }) => [
  ...when(
    nowMs < Date.parse(terms.validFrom),
    'not_started',
    () => `The mandate is not valid before ${terms.validFrom}. Wait until then.`,
  ),
  ...when(
    nowMs > Date.parse(terms.validUntil),
    'expired',
    () => `The mandate ended at ${terms.validUntil}. Ask its owner for a new one.`,
  ),
];

const evidence: RuleCheck = ({ terms }, proposal) => {
  if (!terms.requireEvidence) return [];
  const texts = (proposal.evidence ?? []).map(({ text }) => text).filter((text) => text.trim() !== '');
  if (texts.length === 0)
    return when(
      true,
      'missing',
      () => 'The mandate requires evidence. Send the text that shows the amount and the payee.',
    );
  const read = texts.join('\n\n');
  const names = [proposal.payee ?? '', payeeIn(terms, proposal.payee)?.name ?? ''];
  return [
    ...when(
      !mentionsAmount(read, centsRoundedUp(proposal.amount), terms.currency),
      'amount_not_found',
      () => `The amount ${proposal.amount} does not occur in the evidence. Pay the amount that it shows.`,
    ),
    ...when(
      !names.some((name) => mentionsName(read, name)),
      'payee_not_found',
      () => "Neither the payee's name nor its id occurs in the evidence. Send the text that names it.",
    ),
  ];
};

export interface RuleDefinition {
  readonly rule: Rule;
  /** In the order in which one is chosen for the answer. */
  readonly reasons: readonly string[];
  readonly check: RuleCheck;
}

/** The order is the contract: the answer names the first rule that fails. */
export const RULE_BOOK: readonly RuleDefinition[] = [
  { rule: 'mandate', reasons: ['revoked', 'superseded', 'paused', 'frozen'], check: mandate },
  {
    rule: 'amount',
    reasons: ['not_positive', 'precision', 'per_payment', 'total', 'period', 'count', 'duplicate'],
    check: amount,
  },
  { rule: 'payee', reasons: ['not_listed'], check: payee },
  { rule: 'audience', reasons: ['not_listed'], check: listedIn('audiences', 'audience') },
  { rule: 'currency', reasons: ['mismatch'], check: currency },
  { rule: 'window', reasons: ['not_started', 'expired'], check: window },
  { rule: 'intent', reasons: ['not_listed'], check: listedIn('intents', 'intent') },
  { rule: 'evidence', reasons: ['missing', 'amount_not_found', 'payee_not_found'], check: evidence },
];
