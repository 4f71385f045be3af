import { isDeepStrictEqual } from 'node:util';
import {
  breachesOf,
  DOCUMENT_CONCERNS,
  documentConcerns,
  eInvoiceOf,
  factorOf,
  strictestOf,
  strictnessOf,
  listingOf,
  payeeIn,
  sharedBudgetId,
  spansOfLimits,
  tiersOf,
  windowOf,
  type Limited,
  type Link,
  type Listing,
  type RuleContext,
  type SharedBudgetState,
  type Target,
  type Usage,
} from '#spending';
import type { Breach, Concern, Payee, TermsInForce } from '#contracts';
import { toCents } from '#money';
import { breachesIn, concernsIn, isOfAp2, type Case, type Doubt, type Sources } from './case.js';
import { changesTo, type History } from './history.js';

// What a replay cannot work out from the mandate's own events, and takes from what each decision recorded.

/** A chain's recorded verdict stands, and a draft without AP2 is judged as if none had been sent. */
export function ap2For({ event, draft }: Case, doubts: Doubt[]): RuleContext['ap2'] {
  const { ap2: record } = event.data;
  if (!record || !draft.some(({ requireAp2 }) => requireAp2)) return undefined;
  if (!record.verified)
    doubts.push({
      rule: 'mandate',
      message: "Its AP2 chain was refused, and was not tried with the draft's issuers.",
    });
  return { record, breaches: breachesIn(event).filter(isOfAp2) };
}

/** An item comes before its run's total is on the record, so a run that was held stays so. */
export function runFor({ event, then, draft }: Case, doubts: Doubt[]): RuleContext['run'] {
  if (!event.data.run) return undefined;
  if (!isDeepStrictEqual(then.flatMap(tiersOf), draft.flatMap(tiersOf)))
    doubts.push({
      rule: 'amount',
      message: "It is an item of a run, whose total was not judged against the draft's tiers.",
    });
  return { mustHold: event.type === 'payment.held' };
}

/** For groups that the mandate had, the directory as it was. For other groups, as it is today. */
export async function listingFor(
  { event: { data }, then, draft }: Case,
  sources: Sources,
): Promise<Listing | undefined> {
  const { payee: id = '' } = data.proposal;
  const consulted = (chain: readonly TermsInForce[]): string[] =>
    chain.every((terms) => payeeIn(terms, id)) ? [] : chain.flatMap(({ payeeGroups = [] }) => payeeGroups);
  const groups = consulted(draft);
  const today = groups.length > 0 ? await sources.payee(id) : undefined;
  if (!today) return undefined;
  const shared = data.listing?.groups.filter((group) => groups.includes(group)) ?? [];
  if (data.listing && shared.length > 0)
    return { ...(today.inForce ?? today.latest), ...data.listing, id, groups: shared };
  return listingOf(
    today,
    groups.filter((group) => !consulted(then).includes(group)),
  );
}

/** A shared budget's use is what the decision recorded, so only what the draft changes is taken from it and added. */
export function budgetFor(
  { event, actual, supposed }: Case,
  target: Target,
  name: string,
  sources: Sources,
  doubts: Doubt[],
): SharedBudgetState | undefined {
  const definition = sources.budgets.get(name);
  if (!definition) return undefined;
  const { budgets } = event.data;
  const [id, nowMs] = [sharedBudgetId(name), Date.parse(event.time)];
  const usageIn = (history: History, limited: Limited, budgetId = id): Usage =>
    history.usage(budgetId, spansOfLimits(limited, { budgetId, path: [] }, nowMs, target));
  const recorded = budgets?.find((budget) => budget.name === name);
  if (!recorded) {
    doubts.push({
      rule: 'amount',
      message: `The mandate did not count against the budget ${JSON.stringify(name)} then, so only its own use was judged${definition.factor ? ", at today's rate" : ''}.`,
    });
    return { ...definition, usage: usageIn(supposed, definition) };
  }
  const factor = recorded.rates && factorOf(recorded.rates, definition.currency);
  const budget = { ...definition, factor, timeZone: recorded.timeZone, limits: recorded.limitUsage };
  const [was, wouldBe] = [usageIn(actual, budget), usageIn(supposed, budget, changesTo(id))];
  const meters = recorded.limitUsage.map((limit) => {
    const { key, startMs } = windowOf(limit, recorded.timeZone, target.payAtMs ?? nowMs);
    const cents =
      toCents(limit.usedAmount) - (was.meters[key]?.cents ?? 0n) + (wouldBe.meters[key]?.cents ?? 0n);
    const count = limit.usedCount - (was.meters[key]?.count ?? 0) + (wouldBe.meters[key]?.count ?? 0);
    return [key, { startMs, cents, count, oldestMs: undefined }] as const;
  });
  return { ...budget, usage: { ...wouldBe, meters: Object.fromEntries(meters) } };
}

export async function evidenceBreach(
  { event, then, draft }: Case,
  links: readonly Link[],
  context: RuleContext,
  sources: Sources,
  doubts: Doubt[],
): Promise<Breach | undefined> {
  const { data } = event;
  const [strictest] = strictestOf(draft.map((terms, depth) => ({ terms, depth })));
  const [before] = strictestOf(then.map((terms) => ({ terms })));
  const link = links[strictest?.depth ?? 0] as Link;
  const requireEvidence = strictest?.terms.requireEvidence;
  const recorded = breachesIn(event).find(({ rule }) => rule === 'evidence');
  if (recorded?.reason === 'document_not_found') return recorded;
  if (!requireEvidence && !eInvoiceOf(data)) return undefined;
  const paymentId = 'paymentId' in data ? data.paymentId : undefined;
  const documents = await sources.documents(event);
  const isErased = Boolean(documents?.missing.length);
  const isGone =
    isErased ||
    (!eInvoiceOf(data) && data.evidenceHash !== undefined && !(paymentId && sources.hasText(paymentId)));
  const nameIn = (terms: TermsInForce): string | undefined => payeeIn(terms, data.proposal.payee)?.name;
  const wasJudged =
    before !== undefined &&
    (eInvoiceOf(data) !== undefined ||
      strictnessOf(before.terms.requireEvidence) === strictnessOf(requireEvidence)) &&
    nameIn(before.terms) === nameIn(link.terms) &&
    (data.listing === undefined) === (context.listing === undefined);
  if (isGone && (paymentId || !wasJudged)) {
    const cause =
      paymentId || isErased ? 'Its evidence was erased or not kept' : "A check's evidence is not kept";
    doubts.push({
      rule: 'evidence',
      message: `${cause}, so ${wasJudged ? 'the recorded result of that rule stands' : 'that rule was left out'}.`,
    });
  }
  if (wasJudged) return recorded;
  if (isGone) return undefined;
  const evidence = paymentId && data.evidenceHash ? await sources.evidence(paymentId) : undefined;
  const strict = { ...link, terms: { ...link.terms, requireEvidence } };
  return breachesOf([strict], { ...data.proposal, evidence }, { ...context, documents }, ['evidence'])[0];
}

/** Those that it had stand where a document has been erased since. */
export async function concernsOfDocuments(
  { event }: Case,
  payee: Payee | undefined,
  sources: Sources,
): Promise<readonly Concern[]> {
  const documents = await sources.documents(event);
  if (documents?.missing.length)
    return concernsIn(event).filter(({ reason }) => DOCUMENT_CONCERNS.some((each) => each === reason));
  return payee ? documentConcerns(documents, payee) : [];
}
