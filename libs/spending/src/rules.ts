import type { MandateStatus, Rule } from '#contracts';
import { decimalsOf, hasValidPrecision, isPayPalCurrency } from '#money';
import { AP2_REASONS } from './ap2/verdict.js';
import { duplicateBreaches } from './bills/duplicates.js';
import { when, type RuleCheck } from './context.js';
import { EVIDENCE_REASONS, judgeEvidence } from './evidence/rule.js';
import { TERMS } from './terms/all.js';

const STOPS: Readonly<Record<Exclude<MandateStatus, 'active'>, string>> = {
  revoked: 'The mandate has been revoked for good. Ask its owner for a new one.',
  superseded: 'The mandate has been replaced by an amended one. List your mandates and use the new id.',
  paused: 'The mandate is paused. Nothing can be paid until its owner resumes it.',
};

const inForce: RuleCheck = ({ status, successor }, _proposal, { frozen }) => [
  ...(status === 'active'
    ? []
    : [{ reason: status, message: STOPS[status] + (successor ? ` It is ${successor}.` : '') }]),
  ...when(
    frozen,
    'frozen',
    () => 'All spending is frozen. Nothing can be paid until an admin lifts the freeze.',
  ),
];

const payable: RuleCheck = ({ terms }, proposal, context, { cents }) => {
  const currency = isPayPalCurrency(proposal.currency) ? proposal.currency : terms.currency;
  return [
    ...when(cents <= 0n, 'not_positive', () => 'The amount must be more than zero.'),
    ...when(
      !hasValidPrecision(proposal.amount, currency),
      'precision',
      () =>
        `${currency} takes ${decimalsOf(currency) === 0 ? 'no' : 'at most two'} decimals, and amounts are never rounded.`,
    ),
    ...duplicateBreaches(proposal, context),
  ];
};

interface RuleDefinition {
  readonly rule: Rule;
  /** In the order in which one is chosen for the answer. */
  readonly reasons: readonly string[];
  readonly checks: readonly RuleCheck[];
}

/** A rule is its own checks, and those of every term that judges under it. */
const define = (rule: Rule, reasons: readonly string[], ...own: RuleCheck[]): RuleDefinition => ({
  rule,
  reasons,
  checks: [...own, ...Object.values(TERMS).flatMap(({ judge }) => judge?.[rule] ?? [])],
});

const CAP_REASONS = ['per_payment', 'total', 'period', 'count', 'budget', 'no_rate'];

/** The order is the contract: the answer names the first rule that fails. */
export const RULE_BOOK: readonly RuleDefinition[] = [
  define('mandate', ['revoked', 'superseded', 'paused', 'frozen', ...AP2_REASONS], inForce),
  define(
    'amount',
    ['not_positive', 'precision', ...CAP_REASONS, 'duplicate', 'invoice_total', 'possible_duplicate'],
    payable,
  ),
  define('payee', ['not_listed', 'suspended', 'pending', 'memo_not_allowed']),
  define('audience', ['not_listed']),
  define('currency', ['mismatch']),
  define('window', ['not_started', 'expired']),
  define('intent', ['not_listed']),
  define('evidence', EVIDENCE_REASONS, judgeEvidence),
];
