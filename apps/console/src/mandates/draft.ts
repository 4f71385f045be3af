import type { Limit, Payee, Rail, Terms } from '#contracts';
import { amountFrom } from '../text/typed-amount.js';

/** Terms as a form holds them: text as it was typed. */
export interface Draft extends Record<
  | 'agent'
  | 'currency'
  | 'maxPerPayment'
  | 'maxTotal'
  | 'approvalAbove'
  | 'audiences'
  | 'intents'
  | 'validFrom'
  | 'validUntil'
  | 'timeZone',
  string
> {
  readonly requireEvidence: boolean;
  readonly payees: readonly PayeeDraft[];
  readonly limits: readonly LimitDraft[];
}
export type PayeeDraft = Record<'id' | 'name' | 'account' | 'captures', string> & {
  readonly rail: Rail;
  readonly anyCapture: boolean;
};
/** `span` is a calendar period or a rolling duration. */
export type LimitDraft = Record<'span' | 'maxAmount' | 'maxCount', string> & Pick<Limit, 'per'>;

export const NEW_PAYEE: PayeeDraft = {
  id: '',
  name: '',
  rail: 'payout',
  account: '',
  captures: '',
  anyCapture: false,
};
export const NEW_LIMIT: LimitDraft = { span: 'day', maxAmount: '', maxCount: '' };

const dayOf = (instant: string): string => new Date(instant).toISOString().slice(0, 10);
const namesIn = (text: string): string[] =>
  text
    .split(',')
    .map((name) => name.trim())
    .filter(Boolean);
const optionalAmount = (typed: string): string | undefined => (typed === '' ? undefined : amountFrom(typed));

export function draftOf(terms: Terms): Draft {
  const {
    agent,
    currency,
    maxPerPayment,
    maxTotal,
    approvalAbove = '',
    timeZone = 'UTC',
    requireEvidence = false,
    limits = [],
  } = terms;
  return {
    agent,
    currency,
    maxPerPayment,
    maxTotal,
    approvalAbove,
    timeZone,
    requireEvidence,
    audiences: terms.audiences.join(', '),
    intents: terms.intents.join(', '),
    validFrom: dayOf(terms.validFrom),
    validUntil: dayOf(terms.validUntil),
    payees: terms.payees.map((payee) => ({
      ...NEW_PAYEE,
      ...payee,
      captures: payee.captures?.join(', ') ?? '',
    })),
    limits: limits.map(({ period, rolling = '', maxAmount = '', maxCount = '', per }) => ({
      per,
      span: period ?? rolling,
      maxAmount,
      maxCount: String(maxCount),
    })),
  };
}

function payeeOf({ id, name, rail, account, captures, anyCapture }: PayeeDraft): Payee {
  const payee = { id: id.trim(), name: name.trim(), rail };
  if (rail !== 'refund') return { ...payee, account: account.trim() };
  return {
    ...payee,
    account: account.trim() || undefined,
    ...(anyCapture ? { anyCapture } : { captures: namesIn(captures) }),
  };
}

function limitOf({ span, maxAmount, maxCount, per }: LimitDraft): Limit {
  return {
    per,
    ...(span.startsWith('P') ? { rolling: span } : { period: (span || undefined) as Limit['period'] }),
    maxAmount: optionalAmount(maxAmount),
    maxCount: maxCount === '' ? undefined : Number(maxCount),
  };
}

/** What the form cannot spell, a time of day or a name with a comma, stays as in `base` unless its field was changed. */
export function termsOf(draft: Draft, base: Terms): Terms {
  const before = draftOf(base);
  const kept = <Name extends keyof Draft & keyof Terms>(name: Name, typed: Terms[Name]): Terms[Name] =>
    draft[name] === before[name] ? base[name] : typed;
  // The form has no fields for these, and dropping one would drop a cap.
  const { name, payeeGroups, budgets, approvals, holdFor } = base;
  return {
    name,
    payeeGroups,
    budgets,
    approvals,
    holdFor,
    agent: draft.agent.trim(),
    currency: draft.currency,
    maxPerPayment: amountFrom(draft.maxPerPayment),
    maxTotal: amountFrom(draft.maxTotal),
    approvalAbove: optionalAmount(draft.approvalAbove),
    requireEvidence: draft.requireEvidence,
    payees: draft.payees.map(payeeOf),
    limits: draft.limits.map(limitOf),
    timeZone: kept('timeZone', draft.timeZone.trim()),
    audiences: kept('audiences', namesIn(draft.audiences)),
    intents: kept('intents', namesIn(draft.intents)),
    validFrom: kept('validFrom', `${draft.validFrom}T00:00:00Z`),
    validUntil: kept('validUntil', `${draft.validUntil}T23:59:59Z`),
  };
}
