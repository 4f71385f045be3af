import type { Backtest, Breach, OutlayEvent, Proposal, Terms, TermsInForce, Verdict } from '#contracts';
import {
  breachesOf,
  judge,
  limitOfTier,
  payeeIn,
  tiersOf,
  windowOf,
  type Link,
  type Listing,
  type RuleContext,
  type SharedBudgetState,
} from '#mandate-rules';
import { toCents } from '#money';
import type { DecisionType } from '../budgets/payment-row.js';
import { sharedBudgetId, type BudgetDefinition } from '../budgets/shared-budget.js';
import { listingOf, type PayeeState } from '../directory/payee-state.js';
import type { History } from './history.js';

export type Recorded = OutlayEvent<DecisionType | 'check.recorded'>;
export type Answer = Backtest['changed'][number]['old'];
export type Doubt = Omit<Backtest['notJudged'][number], 'id'>;

/** What the replay reads beside the stream. */
export interface Sources {
  readonly budgets: ReadonlyMap<string, BudgetDefinition>;
  payee(id: string): Promise<PayeeState | undefined>;
  hasText(paymentId: string): boolean;
  evidence(paymentId: string): Promise<Proposal['evidence']>;
}

/** One recorded proposal, with the terms of each level then and under the draft, root first. */
export interface Case {
  readonly event: Recorded;
  readonly budgetIds: readonly string[];
  readonly then: readonly TermsInForce[];
  readonly draft: readonly [Terms, ...TermsInForce[]];
  readonly actual: History;
  readonly supposed: History;
}

const breachesIn = ({ data }: Recorded): readonly Breach[] => ('breaches' in data ? data.breaches : []);
const isOfAp2 = ({ reason }: Breach): boolean => reason.startsWith('ap2_');
const answerOf = (verdict: Verdict, first: Breach | undefined): Answer => ({
  verdict,
  rule: first?.rule ?? null,
  reason: first?.reason ?? null,
});

export function recordedAnswer(event: Recorded): Answer {
  const { data } = event;
  const verdict =
    'verdict' in data
      ? data.verdict
      : 'expiresAt' in data
        ? 'HOLD'
        : 'instruction' in data
          ? 'ALLOW'
          : 'DENY';
  return answerOf(verdict, breachesIn(event)[0]);
}

/** A pause, a freeze or a revocation does not depend on the terms, so it stands. */
export async function rejudge(
  subject: Case,
  sources: Sources,
): Promise<{ answer: Answer; doubts: Doubt[]; isOfDirectory: boolean }> {
  const { event, budgetIds, draft, actual, supposed } = subject;
  const { proposal } = event.data;
  const [first] = breachesIn(event);
  if (first?.rule === 'mandate' && !isOfAp2(first))
    return { answer: recordedAnswer(event), doubts: [], isOfDirectory: false };
  const nowMs = Date.parse(event.time);
  const doubts: Doubt[] = [];
  const listing = await listingFor(subject, sources);
  const ofTiers = draft.flatMap(tiersOf).flatMap(limitOfTier);
  const links = draft.map((terms, depth): Link => {
    const limits = [...(terms.limits ?? []), ...(depth === 0 ? ofTiers : [])];
    const usage = supposed.totals.usage(budgetIds[depth] ?? '', { ...terms, limits }, proposal, nowMs);
    return { mandateId: String(depth), terms: { ...terms, requireEvidence: false }, status: 'active', usage };
  });
  const isPaidElsewhere =
    breachesIn(event).some(({ reason }) => reason === 'duplicate') &&
    !actual.holdsInvoice(proposal, event.data.listing !== undefined);
  const context: RuleContext = {
    nowMs,
    frozen: false,
    listing,
    ap2: ap2For(subject, doubts),
    budgets: draft[0].budgets?.flatMap((name) => budgetFor(subject, name, sources, doubts) ?? []),
    invoiceHeldBy:
      (listing && isPaidElsewhere) || supposed.holdsInvoice(proposal, listing !== undefined)
        ? 'another payment'
        : undefined,
  };
  const judgement = judge(links, proposal, context);
  const breach =
    judgement.verdict === 'DENY'
      ? judgement.breaches[0]
      : await evidenceBreach(subject, links, context, sources, doubts);
  return {
    answer: answerOf(breach ? 'DENY' : judgement.verdict, breach),
    doubts,
    isOfDirectory: listing !== undefined,
  };
}

/** A chain's recorded verdict stands, and a draft without AP2 is judged as if none had been sent. */
function ap2For({ event, draft }: Case, doubts: Doubt[]): RuleContext['ap2'] {
  const { ap2: record } = event.data;
  if (!record || !draft.some(({ requireAp2 }) => requireAp2)) return undefined;
  if (!record.verified)
    doubts.push({
      rule: 'mandate',
      message: "Its AP2 chain was refused, and was not tried with the draft's issuers.",
    });
  return { record, breaches: breachesIn(event).filter(isOfAp2) };
}

/** For groups that the mandate had, the directory as it was. For other groups, as it is today. */
async function listingFor(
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
  if (data.listing && shared.length > 0) return { ...today.latest, ...data.listing, id, groups: shared };
  return listingOf(
    today,
    groups.filter((group) => !consulted(then).includes(group)),
  );
}

/** Other mandates' use is what the decision recorded, less this mandate's own. */
function budgetFor(
  { event, actual, supposed }: Case,
  name: string,
  sources: Sources,
  doubts: Doubt[],
): SharedBudgetState | undefined {
  const definition = sources.budgets.get(name);
  if (!definition) return undefined;
  const { proposal, budgets } = event.data;
  const [id, nowMs] = [sharedBudgetId(name), Date.parse(event.time)];
  const recorded = budgets?.find((budget) => budget.name === name);
  if (!recorded) {
    doubts.push({
      rule: 'amount',
      message: `The mandate did not count against the budget ${JSON.stringify(name)} then, so only its own use was judged.`,
    });
    return { ...definition, usage: supposed.totals.usage(id, definition, proposal, nowMs) };
  }
  const budget = { ...definition, timeZone: recorded.timeZone, limits: recorded.limitUsage };
  const [was, wouldBe] = [
    actual.totals.usage(id, budget, proposal, nowMs),
    supposed.totals.usage(id, budget, proposal, nowMs),
  ];
  const meters = recorded.limitUsage.map((limit) => {
    const { key, startMs } = windowOf(limit, recorded.timeZone, nowMs);
    const cents =
      toCents(limit.usedAmount) - (was.meters[key]?.cents ?? 0n) + (wouldBe.meters[key]?.cents ?? 0n);
    const count = limit.usedCount - (was.meters[key]?.count ?? 0) + (wouldBe.meters[key]?.count ?? 0);
    return [key, { startMs, cents, count, oldestMs: undefined }] as const;
  });
  return { ...budget, usage: { ...wouldBe, meters: Object.fromEntries(meters) } };
}

async function evidenceBreach(
  { event, then, draft }: Case,
  links: readonly Link[],
  context: RuleContext,
  sources: Sources,
  doubts: Doubt[],
): Promise<Breach | undefined> {
  const strict = draft.findIndex(({ requireEvidence }) => requireEvidence);
  const link = links[strict];
  if (!link) return undefined;
  const { data } = event;
  const paymentId = 'paymentId' in data ? data.paymentId : undefined;
  const isGone = data.evidenceHash !== undefined && !(paymentId && sources.hasText(paymentId));
  const before = then.find(({ requireEvidence }) => requireEvidence);
  const nameIn = (terms: TermsInForce): string | undefined => payeeIn(terms, data.proposal.payee)?.name;
  const wasJudged =
    before !== undefined &&
    nameIn(before) === nameIn(link.terms) &&
    (data.listing === undefined) === (context.listing === undefined);
  if (isGone && (paymentId || !wasJudged)) {
    const cause = paymentId ? 'Its evidence was erased or not kept' : "A check's evidence is not kept";
    doubts.push({
      rule: 'evidence',
      message: `${cause}, so ${wasJudged ? 'the recorded result of that rule stands' : 'that rule was left out'}.`,
    });
  }
  if (wasJudged) return breachesIn(event).find(({ rule }) => rule === 'evidence');
  if (isGone) return undefined;
  const evidence = paymentId && data.evidenceHash ? await sources.evidence(paymentId) : undefined;
  return breachesOf(
    [{ ...link, terms: { ...link.terms, requireEvidence: true } }],
    { ...data.proposal, evidence },
    context,
    ['evidence'],
  )[0];
}
