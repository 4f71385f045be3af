import type { Mandate, Payee, Rail, Terms, Tier } from '#contracts';
import { namesIn } from '../text/format.js';
import { amountFrom, optionalAmount } from '../text/typed-amount.js';
import { limitDraftOf, limitOf, type LimitDraft } from './limits.js';

type Typed =
  | 'name'
  | 'agent'
  | 'currency'
  | 'maxPerPayment'
  | 'maxTotal'
  | 'approvalAbove'
  | 'holdFor'
  | 'repeatWindow'
  | 'audiences'
  | 'intents'
  | 'payeeGroups'
  | 'budgets'
  | 'validFrom'
  | 'validUntil'
  | 'timeZone';

/** Terms as a form holds them: text as it was typed. */
export interface Draft extends Record<Typed, string> {
  readonly requireEvidence: boolean | 'document';
  readonly allowMemos: boolean;
  readonly payees: readonly PayeeDraft[];
  readonly limits: readonly LimitDraft[];
  readonly approvals: readonly TierDraft[];
}
export type PayeeDraft = Record<'id' | 'name' | 'account' | 'captures', string> & {
  readonly rail: Rail;
  readonly anyCapture: boolean;
  /** A refund needs no account, so the form shows one only where the terms had it already. */
  readonly refundHasAccount: boolean;
};
export type TierDraft = Record<'above' | 'count' | 'groups' | 'within', string>;

export const NEW_PAYEE: PayeeDraft = {
  id: '',
  name: '',
  rail: 'payout',
  account: '',
  captures: '',
  anyCapture: false,
  refundHasAccount: false,
};
export const NEW_TIER: TierDraft = { above: '', count: '1', groups: '', within: '' };

/** All but what the reply adds, so that a term which this console has never heard of is kept too. */
export function termsIn(mandate: Mandate): Terms {
  const {
    id,
    status,
    budget,
    limitUsage,
    available,
    stoppedAbove,
    rootId,
    parentId,
    task,
    issuer,
    supersededBy,
    createdAt,
    ...terms
  } = mandate;
  return terms;
}

const dayOf = (instant: string): string => new Date(instant).toISOString().slice(0, 10);
const joined = (names: readonly string[] = []): string => names.join(', ');
const unlessEmpty = <Item>(items: Item[]): Item[] | undefined => (items.length > 0 ? items : undefined);
const isSame = (left: unknown, right: unknown): boolean => JSON.stringify(left) === JSON.stringify(right);

function payeeDraftOf({ id, name, rail, account = '', captures, anyCapture = false }: Payee): PayeeDraft {
  const refundHasAccount = rail === 'refund' && account !== '';
  return { id, name, rail, account, captures: joined(captures), anyCapture, refundHasAccount };
}

function tierDraftOf({ above, count, groups, within = '' }: Tier): TierDraft {
  return { above, count: String(count), groups: joined(groups), within };
}

export function draftOf(terms: Terms): Draft {
  const { name = '', agent, currency, maxPerPayment, maxTotal, approvalAbove = '', holdFor = '' } = terms;
  return {
    ...{ name, agent, currency, maxPerPayment, maxTotal, approvalAbove, holdFor },
    repeatWindow: terms.repeatWindow ?? '',
    timeZone: terms.timeZone ?? 'UTC',
    requireEvidence: terms.requireEvidence ?? false,
    allowMemos: terms.allowMemos ?? false,
    audiences: joined(terms.audiences),
    intents: joined(terms.intents),
    payeeGroups: joined(terms.payeeGroups),
    budgets: joined(terms.budgets),
    validFrom: dayOf(terms.validFrom),
    validUntil: dayOf(terms.validUntil),
    payees: terms.payees.map(payeeDraftOf),
    limits: (terms.limits ?? []).map(limitDraftOf),
    approvals: (terms.approvals ?? []).map(tierDraftOf),
  };
}

// The form shows these fields, and the terms take them, under the same conditions.
export const showsAccount = ({ rail, refundHasAccount }: PayeeDraft): boolean =>
  rail !== 'refund' || refundHasAccount;
export const showsZone = ({ limits }: Draft, amended?: Terms): boolean =>
  limits.length > 0 || amended?.timeZone !== undefined;

function payeeOf(draft: PayeeDraft): Payee {
  const { id, name, rail, account, captures, anyCapture } = draft;
  return {
    id: id.trim(),
    name: name.trim(),
    rail,
    account: (showsAccount(draft) && account.trim()) || undefined,
    ...(rail === 'refund' && (anyCapture ? { anyCapture } : { captures: unlessEmpty(namesIn(captures)) })),
  };
}

function tierOf({ above, count, groups, within }: TierDraft): Tier {
  return {
    above: amountFrom(above),
    count: Number(count),
    groups: unlessEmpty(namesIn(groups)),
    within: within || undefined,
  };
}

/** A row that nobody changed stays exactly as it was signed. */
function rowsOf<Row, Term>(
  rows: readonly Row[],
  signed: readonly Term[] = [],
  toRow: (term: Term) => Row,
  toTerm: (row: Row) => Term,
): Term[] {
  const unchanged = new Map(signed.map((term) => [JSON.stringify(toRow(term)), term]));
  return rows.map((row) => unchanged.get(JSON.stringify(row)) ?? toTerm(row));
}

function typedTerms(draft: Draft, amended?: Terms): Pick<Terms, keyof Draft> {
  return {
    name: draft.name.trim() || undefined,
    agent: draft.agent.trim(),
    currency: draft.currency,
    maxPerPayment: amountFrom(draft.maxPerPayment),
    maxTotal: amountFrom(draft.maxTotal),
    approvalAbove: optionalAmount(draft.approvalAbove),
    holdFor: draft.holdFor || undefined,
    repeatWindow: draft.repeatWindow || undefined,
    requireEvidence: draft.requireEvidence || undefined,
    allowMemos: draft.allowMemos || undefined,
    payees: rowsOf(draft.payees, amended?.payees, payeeDraftOf, payeeOf),
    limits: unlessEmpty(draft.limits.map(limitOf)),
    approvals: unlessEmpty(rowsOf(draft.approvals, amended?.approvals, tierDraftOf, tierOf)),
    timeZone: showsZone(draft, amended) ? draft.timeZone : undefined,
    audiences: namesIn(draft.audiences),
    intents: namesIn(draft.intents),
    payeeGroups: unlessEmpty(namesIn(draft.payeeGroups)),
    budgets: unlessEmpty(namesIn(draft.budgets)),
    validFrom: `${draft.validFrom}T00:00:00Z`,
    validUntil: `${draft.validUntil}T23:59:59Z`,
  };
}

/** The entries of `values` for the fields in which two drafts differ. */
function whereChanged<Values extends object>(values: Values, draft: Draft, before: Draft): Partial<Values> {
  const isChanged = ([name]: [string, unknown]): boolean =>
    !isSame(draft[name as keyof Draft], before[name as keyof Draft]);
  return Object.fromEntries(Object.entries(values).filter(isChanged)) as Partial<Values>;
}

/** An amendment takes only the changed fields, so what the form cannot spell, such as a time of day, stays. */
export function termsOf(draft: Draft, amended?: Terms): Terms {
  const typed = typedTerms(draft, amended);
  return amended ? { ...amended, ...whereChanged(typed, draft, draftOf(amended)) } : typed;
}

/** Another template fills only the fields that the person has not changed. */
export function withTemplate(draft: Draft, from: Terms, to: Terms): Draft {
  return { ...draftOf(to), ...whereChanged(draft, draft, draftOf(from)) };
}
