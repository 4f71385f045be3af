import type { MandateStatus, Payee, Rule, TermsInForce } from '#contracts';
import { amount } from './amount-rule.js';
import { AP2_MISSING, AP2_REASONS, AP2_UNTRUSTED } from './ap2/verdict.js';
import { quoted, when, type Listing, type RuleCheck } from './context.js';
import { EVIDENCE_REASONS, evidenceBreaches } from './evidence/rule.js';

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

const payee: RuleCheck = ({ terms }, { payee: id, captureId }, { listing, account }) => {
  const listed = payeeIn(terms, id, listing);
  if (!listed)
    return when(
      true,
      'not_listed',
      () => `The mandate does not list the payee ${quoted(id)}. Pay only the payees it lists.`,
    );
  const status = account?.isSuspended ? 'suspended' : 'status' in listed ? listed.status : 'approved';
  if (status !== 'approved')
    return [{ reason: status, message: `The payee ${quoted(id)} ${UNPAYABLE[status]}` }];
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

const evidence: RuleCheck = ({ terms }, proposal, { listing }) =>
  terms.requireEvidence
    ? evidenceBreaches(proposal, terms.currency, payeeIn(terms, proposal.payee, listing))
    : [];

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
    reasons: [
      'not_positive',
      'precision',
      'per_payment',
      'total',
      'period',
      'count',
      'budget',
      'duplicate',
      'possible_duplicate',
    ],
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
  { rule: 'evidence', reasons: EVIDENCE_REASONS, check: evidence },
];
