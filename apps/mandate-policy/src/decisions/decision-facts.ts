import type { Fact } from '#contracts';
import { budgetOf, limitUsageOf, type Judgement, type Link } from '#mandate-rules';
import { usedBy, type Account } from '../books/account.js';
import type { DecisionType } from '../books/payment-row.js';
import { newId } from '../ids.js';
import type { PolicySettings } from '../settings.js';
import type { DecisionRequest } from './request.js';

/** A request, judged against its chain at one instant. */
export interface Judged {
  readonly request: DecisionRequest;
  readonly links: readonly Link[];
  readonly judgement: Judgement;
  readonly nowMs: number;
}

export const secondsAfter = (nowMs: number, seconds: number): string =>
  new Date(nowMs + seconds * 1_000).toISOString();

function recordOf({ request, links, nowMs }: Judged) {
  return {
    agent: request.entry?.terms.agent ?? request.caller.name,
    task: request.entry?.task,
    keyId: request.caller.id,
    proposal: request.facts,
    standings: links.map(({ mandateId, terms, usage }) => ({
      mandateId,
      budget: budgetOf(terms, usage),
      limitUsage: terms.limits && limitUsageOf(terms, usage, nowMs),
    })),
    ...request.textHashes,
  };
}

export function checkFact(judged: Judged): Fact<'outlay.check.recorded.v1'> {
  const { judgement, nowMs } = judged;
  const breaches = judgement.verdict === 'DENY' ? judgement.breaches : [];
  const data = { ...recordOf(judged), checkId: newId('chk', nowMs), verdict: judgement.verdict, breaches };
  return { type: 'outlay.check.recorded.v1', data };
}

export function decisionFact(
  judged: Judged,
  idempotency: NonNullable<DecisionRequest['idempotency']>,
  { approvalSeconds, holdSeconds }: PolicySettings,
): Fact<DecisionType> {
  const { request, judgement, nowMs } = judged;
  const decision = { ...recordOf(judged), paymentId: newId('pay', nowMs), idempotency };
  if (judgement.verdict === 'DENY') {
    return {
      type: 'outlay.payment.denied.v1',
      data: { ...decision, rootId: request.entry?.rootId, breaches: judgement.breaches },
    };
  }
  const reservation = { ...decision, rootId: request.stream, instruction: judgement.instruction };
  if (judgement.verdict === 'ALLOW') {
    return {
      type: 'outlay.payment.approved.v1',
      data: { ...reservation, deadline: secondsAfter(nowMs, approvalSeconds) },
    };
  }
  const { approvalAbove } = judgement;
  return {
    type: 'outlay.payment.held.v1',
    data: { ...reservation, approvalAbove, expiresAt: secondsAfter(nowMs, holdSeconds) },
  };
}

const NEARLY_USED_PERCENT = 80n;
const isNearlyUsed = (account: Account): boolean =>
  100n * usedBy(account) >= NEARLY_USED_PERCENT * account.cap;

/** When a reservation takes a root mandate's budget across the line. */
export function nearlyUsedFact(
  root: Link,
  before: Account,
  after: Account,
): Fact<'outlay.budget.nearly-used.v1'> | undefined {
  if (isNearlyUsed(before) || !isNearlyUsed(after)) return undefined;
  const { agent, currency } = root.terms;
  const data = {
    mandateId: root.mandateId,
    rootId: after.id,
    agent,
    currency,
    budget: budgetOf(root.terms, after.usage),
  };
  return { type: 'outlay.budget.nearly-used.v1', data };
}
