import {
  budgetOf,
  instalmentIn,
  limitUsageOf,
  type RuleContext,
  needsOneApprover,
  rollingMsOf,
  snapshotOf,
  type DecisionType,
  type Judged,
  type Judgement,
  type Listing,
} from '#spending';
import type { Concern, DomainEvent, EventData, Terms } from '#contracts';
import { formatAmount } from '#money';
import { MAX_SIMILAR, referenceTo } from '../bills/references.js';
import { newId } from '../ids.js';
import type { PolicySettings } from '../settings.js';
import { secondsAfter } from '../time.js';
import type { DecisionRequest } from './request.js';

export type JudgedRequest = Judged & { readonly request: DecisionRequest };

export function recordOfListing(
  listing: Listing | undefined,
  nowMs: number,
): EventData<'check.recorded'>['listing'] {
  if (!listing) return undefined;
  const { version, status, groups } = listing;
  return { version, status, groups: [...groups], at: new Date(nowMs).toISOString() };
}

function recordOfInstalment(context: RuleContext): EventData<'check.recorded'>['instalment'] {
  const [instalment, currency = ''] = [instalmentIn(context), context.bill?.currency];
  return (
    instalment && {
      total: formatAmount(instalment.totalCents, currency),
      earlier: formatAmount(instalment.earlierCents, currency),
    }
  );
}

function recordOf({ request, links, context }: JudgedRequest) {
  const { nowMs, payAtMs, listing, budgets, ap2, resemblances } = context;
  const { facts, run } = request;
  const atMs = payAtMs ?? nowMs;
  return {
    agent: request.mandate?.terms.agent ?? request.caller.name,
    task: request.mandate?.task,
    keyId: request.caller.id,
    // With the id that a name stood for.
    proposal: { ...facts, mandateId: links.at(-1)?.mandateId ?? facts.mandateId },
    payAt: payAtMs === undefined ? undefined : new Date(payAtMs).toISOString(),
    run: run && { id: run.id, line: run.line, retries: run.retries },
    listing: recordOfListing(listing, nowMs),
    budgets: budgets?.map((budget) => snapshotOf(budget, atMs, facts, links[0]?.terms.currency ?? '')),
    standings: links.map(({ mandateId, terms, usage }) => ({
      mandateId,
      budget: budgetOf(terms, usage),
      limitUsage: terms.limits ? limitUsageOf(terms, usage, atMs, facts) : undefined,
    })),
    resembles: resemblances?.length ? resemblances.slice(0, MAX_SIMILAR).map(referenceTo) : undefined,
    reasoningHash: request.textHashes.reasoningHash,
    evidenceHash: request.textHashes.evidenceHash,
    documents: request.documents,
    instalment: recordOfInstalment(context),
    ap2: ap2 && { ...ap2.record, chainHash: request.chainHash },
  };
}

const concernsOf = (judgement: Judgement): Concern[] | undefined =>
  judgement.verdict === 'HOLD' && judgement.concerns.length > 0 ? [...judgement.concerns] : undefined;

/** What has a date may be approved until then. */
export function holdExpiryOf(
  terms: Pick<Terms, 'holdFor'> | undefined,
  { holdSeconds }: PolicySettings,
  nowMs: number,
  payAtMs = 0,
): string {
  const holdMs = rollingMsOf(terms?.holdFor ?? '') ?? holdSeconds * 1_000;
  return new Date(Math.max(nowMs + holdMs, payAtMs)).toISOString();
}

export function checkEvent(judged: JudgedRequest): DomainEvent<'check.recorded'> {
  const { judgement } = judged;
  const { nowMs } = judged.context;
  const breaches = judgement.verdict === 'DENY' ? judgement.breaches : [];
  const data = {
    ...recordOf(judged),
    checkId: newId('chk', nowMs),
    verdict: judgement.verdict,
    breaches,
    concerns: concernsOf(judgement),
  };
  return { type: 'check.recorded', data };
}

export function decisionEvent(
  judged: JudgedRequest,
  idempotency: NonNullable<DecisionRequest['idempotency']>,
  settings: PolicySettings,
  paymentId: string,
): DomainEvent<DecisionType> {
  const { request, judgement, links } = judged;
  const { nowMs, payAtMs, feeAllowance } = judged.context;
  // A spread would copy the record at each step, at several times the cost.
  const decision = Object.assign(recordOf(judged), { paymentId, idempotency });
  if (judgement.verdict === 'DENY') {
    return {
      type: 'payment.denied',
      data: { ...decision, rootId: request.mandate?.rootId, breaches: judgement.breaches },
    };
  }
  const { instruction } = judgement;
  const reservation = Object.assign(decision, {
    rootId: request.stream,
    instruction,
    feeAllowance: feeAllowance === undefined ? undefined : formatAmount(feeAllowance, instruction.currency),
  });
  if (judgement.verdict === 'ALLOW') {
    if (decision.payAt ?? decision.run) return { type: 'payment.scheduled', data: reservation };
    return {
      type: 'payment.approved',
      data: Object.assign(reservation, { deadline: secondsAfter(nowMs, settings.approvalSeconds) }),
    };
  }
  const { approvalAbove, addedAmount, tiers } = judgement;
  return {
    type: 'payment.held',
    data: {
      ...reservation,
      approvalAbove,
      addedAmount,
      concerns: concernsOf(judgement),
      tiers: tiers.every(needsOneApprover) ? undefined : [...tiers],
      expiresAt: request.run?.expiresAt ?? holdExpiryOf(links[0]?.terms, settings, nowMs, payAtMs),
    },
  };
}
