import type { Breach, LimitUsage, MandateStatus, Payee, Proposal, Rule, TermsInForce } from '#contracts';
import {
  centsRoundedUp,
  decimalsOf,
  formatAmount,
  hasValidPrecision,
  isPayPalCurrency,
  toCents,
  type Cents,
} from '#money';
import { AP2_MISSING, AP2_REASONS, AP2_UNTRUSTED, type Ap2Verdict } from './ap2/verdict.js';
import { mentionsAmount, mentionsName } from './evidence.js';
import { describePeriod } from './periods.js';
import { atLeastZero, limitUsageOf, type Limited, type Usage } from './usage.js';

/** A mandate or task as it stands at one instant. */
export interface Link {
  readonly mandateId: string;
  readonly terms: TermsInForce;
  readonly status: MandateStatus;
  /** For a superseded version: the one in force now. */
  readonly successor?: string | undefined;
  readonly usage: Usage;
}

export interface SharedBudgetState extends Limited {
  readonly name: string;
  readonly version: number;
  readonly usage: Usage;
}

/** A payee of the directory: its approved version, or the request that waits. */
export interface Listing extends Payee {
  readonly version: number;
  readonly status: 'approved' | 'pending' | 'suspended';
  readonly groups: readonly string[];
}

export interface RuleContext {
  readonly nowMs: number;
  readonly frozen: boolean;
  /** The payment that has reserved or paid the proposal's invoice. */
  readonly invoiceHeldBy?: string | undefined;
  /** The proposal's payee, if the directory has it in a group of the mandate. */
  readonly listing?: Listing | undefined;
  /** Those that the root mandate names. */
  readonly budgets?: readonly SharedBudgetState[] | undefined;
  /** Undefined when the proposal has no chain. */
  readonly ap2?: Ap2Verdict | undefined;
}

type RuleBreach = Omit<Breach, 'rule' | 'mandateId'>;
export type RuleCheck = (
  link: Link,
  proposal: Omit<Proposal, 'mandateId'>,
  context: RuleContext,
) => RuleBreach[];

const quoted = (text: string | undefined): string => JSON.stringify(text ?? '');
const when = (breached: boolean, reason: string, message: () => string): RuleBreach[] =>
  breached ? [{ reason, message: message() }] : [];

const STOPS: Readonly<Record<Exclude<MandateStatus, 'active'>, string>> = {
  revoked: 'The mandate has been revoked for good. Ask its owner for a new one.',
  superseded: 'The mandate has been replaced by an amended one. List your mandates and use the new id.',
  paused: 'The mandate is paused. Nothing can be paid until its owner resumes it.',
};

const mandate: RuleCheck = ({ status, successor }, _proposal, { frozen }) => [
  ...(status === 'active'
    ? []
    : [{ reason: status, message: STOPS[status] + (successor ? ` It is ${successor}.` : '') }]),
  ...when(
    frozen,
    'frozen',
    () => 'All spending is frozen. Nothing can be paid until an admin lifts the freeze.',
  ),
];

const ap2: RuleCheck = ({ terms: { requireAp2 } }, _proposal, { ap2: verdict }) => {
  if (!verdict) return requireAp2 ? [AP2_MISSING] : [];
  const issuer = verdict.record.verified?.issuer;
  const isNamed = issuer === undefined || (requireAp2?.issuers.includes(issuer) ?? true);
  return isNamed ? [...verdict.breaches] : [AP2_UNTRUSTED];
};

/** Compares face values, whatever the proposal's currency: that is a later rule's business. */
const amount: RuleCheck = ({ terms, usage }, proposal, { nowMs, invoiceHeldBy, budgets = [] }) => {
  const cents = centsRoundedUp(proposal.amount);
  const currency = isPayPalCurrency(proposal.currency) ? proposal.currency : terms.currency;
  const show = (value: Cents): string => `${formatAmount(value, terms.currency)} ${terms.currency}`;
  const perPayment = toCents(terms.maxPerPayment);
  const left = atLeastZero(toCents(terms.maxTotal) - usage.reserved - usage.spent);
  const overTotal = (): RuleBreach => ({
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
    ...limitUsageOf(terms, usage, nowMs, proposal).flatMap((limit) =>
      overLimit(limit, cents, terms.currency),
    ),
    ...budgets.flatMap((budget) =>
      limitUsageOf(budget, budget.usage, nowMs, proposal)
        .flatMap((limit) => overLimit(limit, cents, budget.currency))
        .map((breach) => ({
          ...breach,
          reason: 'budget',
          message: `The shared budget ${quoted(budget.name)} has no room. ${breach.message}`,
        })),
    ),
    ...when(
      invoiceHeldBy !== undefined,
      'duplicate',
      () =>
        `Invoice ${quoted(proposal.invoice)} is already paid, or being paid, by ${invoiceHeldBy}. Do not pay it again.`,
    ),
  ];
};

function overLimit(limit: LimitUsage, cents: Cents, currency: string): RuleBreach[] {
  const resetsAt = limit.resetsAt ?? undefined;
  const resets =
    resetsAt === undefined ? '' : ` It ${limit.period ? 'resets' : 'begins to free up'} at ${resetsAt}.`;
  const breaches: RuleBreach[] = [];
  const left =
    limit.maxAmount === undefined
      ? undefined
      : atLeastZero(toCents(limit.maxAmount) - toCents(limit.usedAmount));
  if (left !== undefined && cents > left) {
    const remaining = formatAmount(left, currency);
    const message = `Only ${remaining} ${currency} remains of the limit of ${limit.maxAmount} ${describePeriod(limit)}.${resets}`;
    breaches.push({ reason: 'period', message, remaining, resetsAt });
  }
  if (limit.maxCount !== undefined && limit.usedCount >= limit.maxCount) {
    const message = `No payment remains of the limit of ${limit.maxCount} ${describePeriod(limit)}.${resets}`;
    breaches.push({ reason: 'count', message, resetsAt });
  }
  return breaches;
}

/** The terms' own list comes before the directory. */
export function payeeIn(
  terms: TermsInForce,
  id: string | undefined,
  listing?: Listing,
): Payee | Listing | undefined {
  const own = terms.payees.find((payee) => payee.id === id);
  if (own || !listing) return own;
  const isAllowed =
    terms.payeeIds?.includes(listing.id) ||
    listing.groups.some((group) => terms.payeeGroups?.includes(group));
  return isAllowed ? listing : undefined;
}

const UNPAYABLE = {
  pending: 'waits for a person to approve it. Pay it once it is approved.',
  suspended: 'is suspended. Do not pay it; ask a person why.',
};

export const PAYPAL_ID = /^[A-Za-z0-9-]{1,64}$/;

const payee: RuleCheck = ({ terms }, { payee: id, captureId }, { listing }) => {
  const listed = payeeIn(terms, id, listing);
  if (!listed)
    return when(
      true,
      'not_listed',
      () => `The mandate does not list the payee ${quoted(id)}. Pay only the payees it lists.`,
    );
  if ('status' in listed && listed.status !== 'approved')
    return [{ reason: listed.status, message: `The payee ${quoted(id)} ${UNPAYABLE[listed.status]}` }];
  if (listed.rail !== 'refund') {
    return when(
      captureId !== undefined,
      'not_listed',
      () => `The payee ${quoted(id)} is not listed for refunds. Leave out captureId.`,
    );
  }
  if (captureId === undefined)
    return [
      {
        reason: 'not_listed',
        message: `The payee ${quoted(id)} is for refunds, and captureId is missing. Give the id of the capture to refund.`,
      },
    ];
  const allowed =
    PAYPAL_ID.test(captureId) &&
    (terms.captures?.includes(captureId) ?? true) &&
    (listed.anyCapture === true || listed.captures?.includes(captureId));
  return when(
    !allowed,
    'not_listed',
    () => `The mandate does not list the capture ${quoted(captureId)}. Give a listed captureId.`,
  );
};

/** A memo reaches the payee in the company's name, so an agent that was misled could send a lure with it. */
const memo: RuleCheck = ({ terms }, proposal) =>
  when(
    proposal.memo !== undefined && terms.allowMemos !== true,
    'memo_not_allowed',
    () => 'The mandate does not allow a memo to the payee. Leave out memo.',
  );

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

const evidence: RuleCheck = ({ terms }, proposal, { listing }) => {
  if (!terms.requireEvidence) return [];
  const texts = (proposal.evidence ?? []).map(({ text }) => text).filter((text) => text.trim() !== '');
  if (texts.length === 0)
    return when(
      true,
      'missing',
      () => 'The mandate requires evidence. Send the text that shows the amount and the payee.',
    );
  const read = texts.join('\n\n');
  const names = [proposal.payee ?? '', payeeIn(terms, proposal.payee, listing)?.name ?? ''];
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
  {
    rule: 'mandate',
    reasons: ['revoked', 'superseded', 'paused', 'frozen', ...AP2_REASONS],
    check: (...judged) => [...mandate(...judged), ...ap2(...judged)],
  },
  {
    rule: 'amount',
    reasons: ['not_positive', 'precision', 'per_payment', 'total', 'period', 'count', 'budget', 'duplicate'],
    check: amount,
  },
  {
    rule: 'payee',
    reasons: ['not_listed', 'suspended', 'pending', 'memo_not_allowed'],
    check: (...judged) => [...payee(...judged), ...memo(...judged)],
  },
  { rule: 'audience', reasons: ['not_listed'], check: listedIn('audiences', 'audience') },
  { rule: 'currency', reasons: ['mismatch'], check: currency },
  { rule: 'window', reasons: ['not_started', 'expired'], check: window },
  { rule: 'intent', reasons: ['not_listed'], check: listedIn('intents', 'intent') },
  { rule: 'evidence', reasons: ['missing', 'amount_not_found', 'payee_not_found'], check: evidence },
];
