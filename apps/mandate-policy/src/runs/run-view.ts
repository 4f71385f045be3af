import {
  BUDGET_USE,
  isUnreleased,
  PAYMENT_STATUSES,
  type Run,
  type RunCheck,
  type RunRefusal,
  type RunStatus,
} from '#contracts';
import { formatAmount, type Cents } from '#money';
import { approvalsView } from '../payments/payment-view.js';
import type { StatusSum } from './items.js';
import { checkMessageOf, runMessageOf } from './run-message.js';
import type { StoredRun } from './run-rows.js';
import type { RunState } from './run-state.js';

export const statusOf = ({ status, isDue }: StoredRun): RunStatus =>
  status === 'scheduled' && isDue ? 'paying' : status;

function judgedView(run: RunState): Omit<RunCheck, 'statusMessage'> {
  const { judgement, concerns, currency } = run;
  const [breach, shortfall] = [judgement?.breaches[0], judgement?.shortfalls[0]];
  return {
    id: run.runId,
    name: run.name,
    verdict: judgement?.verdict ?? null,
    rule: breach?.rule ?? (shortfall ? 'amount' : null),
    reason: (breach ?? shortfall ?? concerns[0])?.reason ?? null,
    mandateId: run.mandateId,
    agent: run.agent,
    currency,
    payAt: run.payAt,
    itemCount: run.itemCount,
    count: run.count,
    total: run.total,
    fees: judgement?.fees ?? formatAmount(0n, currency),
    refusedCount: judgement?.refusedCount ?? 0,
    refused: run.refused ?? [],
    shortfalls: judgement?.shortfalls ?? [],
    concerns: [...concerns],
  };
}

export function checkView(run: RunState): RunCheck {
  const view = judgedView(run);
  return { statusMessage: checkMessageOf(view, run), ...view };
}

const sumOf = (sums: readonly StatusSum[], part: 'cents' | 'feeCents'): Cents =>
  sums.reduce((sum, each) => sum + each[part], 0n);

/** `refused` is given for a run whose items are on the record. */
export function runView(run: StoredRun, sums: readonly StatusSum[], refused: RunRefusal[] = []): Run {
  const { currency, tiers, given, ending } = run;
  const status = statusOf(run);
  const counted = sums.filter((each) => BUDGET_USE[each.status] !== 'none');
  const waiting = sums.filter((each) => isUnreleased(each.status));
  // Until it pays, items may yet leave it.
  const isOpen = status === 'deciding' || status === 'held' || status === 'scheduled';
  const view: Run = {
    statusMessage: '',
    status,
    ...judgedView(run),
    ...(isOpen && {
      count: waiting.reduce((sum, { count }) => sum + count, 0),
      total: formatAmount(sumOf(waiting, 'cents'), currency),
    }),
    ...(sums.length > 0 && { fees: formatAmount(sumOf(counted, 'feeCents'), currency), refused }),
    task: run.task ?? null,
    audience: run.audience ?? null,
    intent: run.intent ?? null,
    createdBy: run.by,
    createdAt: run.createdAt,
    retryOf: run.retryOf,
    byStatus: Object.fromEntries(
      sums
        .toSorted((a, b) => PAYMENT_STATUSES.indexOf(a.status) - PAYMENT_STATUSES.indexOf(b.status))
        .map((each) => [each.status, { count: each.count, amount: formatAmount(each.cents, currency) }]),
    ),
    unclaimedCount: sums.reduce((sum, { unclaimed }) => sum + unclaimed, 0),
    holdExpiresAt: status === 'held' ? run.expiresAt : undefined,
    approvals: run.judgement?.verdict === 'HOLD' ? approvalsView(tiers, given) : undefined,
    endedBy: ending?.review,
  };
  return Object.assign(view, { statusMessage: runMessageOf(view, run) });
}
