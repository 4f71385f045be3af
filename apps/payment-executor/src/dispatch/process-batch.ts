import { outboxPosition, type EventStore, type OutboxPosition, type Transaction } from '#eventing';
import { lockExecutions } from '../executions/executions.repository.js';
import { lockSendingState, saveCalling, saveDebt } from '../executions/payout-state.repository.js';
import { isBatched } from '../rails/index.js';
import { batchIdOf } from '../rules/batch-ids.js';
import { nextPayoutCall, startPayouts, type ReadyPayout } from '../rules/batches.js';
import type { Pace } from '../rules/pace.js';
import { pausedAgents } from '../rules/pauses.js';
import type { PaymentExecution } from '../rules/payment-execution.js';
import { planWhenDue } from '../rules/plan.js';
import type { Job, Policy } from '../rules/steps.js';
import type { FinishedCall } from './finished-calls.js';
import { lockAllDue } from './lock-due.js';
import { recordAnswers, type Round } from './record-answers.js';
import { schedule, type Planned } from './schedule.js';

export interface BatchInput {
  readonly finished: readonly FinishedCall[];
  /** How many calls may be started. */
  readonly room: number;
  /** The payments that this replica has leased, finished or not. */
  readonly leased: readonly string[];
  readonly leaseMs: number;
  readonly policy: Policy;
  readonly pace: Pace;
  readonly hasBroker: boolean;
  /** For a database that has sent no batch yet. */
  readonly firstPrefix: string;
  /** The incarnation of the database that was last compared with PayPal's events. */
  readonly comparedOn: string | undefined;
}

export interface BatchResult {
  readonly jobs: readonly Job[];
  readonly executions: readonly PaymentExecution[];
  readonly alerts: readonly string[];
  /** The batch took as many as it had room for, so more may be due. */
  readonly wasFull: boolean;
  readonly shortestWaitMs: number;
  /** Set when there are attempts, which the broker must have before they are sent. */
  readonly outbox?: OutboxPosition | undefined;
  /** Set when nothing was taken up, since this incarnation may lack attempts and would free those payments as unsent. */
  readonly mustCompare?: string | undefined;
}

/** After a 429, so that payouts gather in batches even where PayPal's limit is lower than the setting. */
const THROTTLED_PAUSE_MS = { shortest: 1_000, longest: 60_000 };

/**
 * The next number is known only once the call before it has been answered. After this long another call tries the same
 * number, so that one which hangs holds up nobody. PayPal takes only one of the two.
 */
const CALL_PATIENCE_MS = 5_000;

/**
 * One transaction's work: it records the answers that have come in, and takes up the payments that are due.
 * The jobs that it returns may be started only once it has committed, because their attempts are recorded in it.
 */
export async function processBatch(
  tx: Transaction,
  eventStore: EventStore,
  input: BatchInput,
): Promise<BatchResult> {
  const { pace, leased, leaseMs } = input;
  const {
    now,
    number,
    pauses,
    debtMs: oldDebtMs,
    hasWork,
    hasEndings,
    calling,
    incarnation,
    ...facts
  } = await lockSendingState(tx, input.hasBroker);
  // A database that may have lost an attempt may have given its number to another, which "never sent" must not close.
  const finished = input.finished.filter(({ unpublishedOn = incarnation }) => unpublishedOn === incarnation);
  const first: Round = {
    now,
    number: number ?? { prefix: input.firstPrefix, next: 1 },
    conditions: { ...input.policy, ...facts, pauses: new Map(Object.entries(pauses ?? {})) },
  };
  const recorded =
    finished.length > 0 ? await recordAnswers(tx, eventStore, input, finished, first) : undefined;
  const round = recorded?.round ?? first;

  const debtBeforeMs = Math.max(oldDebtMs, debtAfterThrottling(finished, pace));
  const isOpen = hasWork && incarnation === input.comparedOn;
  const calls = isOpen ? input.room - (recorded?.jobs.length ?? 0) : 0;
  const isAnswered = finished.some(({ jobs: [job] }) => job.claim === calling && isPayoutCall(job));
  const isCallFree =
    calls > 0 && pace.freeCalls(debtBeforeMs) > 0 && facts.hasPermit && (!calling || isAnswered);
  const paused = pausedAgents(round.conditions.pauses, now);
  const [{ due, wasFull }] = await Promise.all([
    lockAllDue(tx, {
      calls,
      payouts: isCallFree ? input.policy.batchItems : 0,
      hasEndings: hasEndings && isOpen,
      pausedAgents: paused.map(({ agent }) => agent),
      except: leased,
    }),
    recorded?.saved,
  ]);
  const locked = due.length > 0 ? await lockExecutions(tx, eventStore, due) : undefined;
  const taken = locked ? planDue(due.map(locked.executionOf), round, isCallFree) : [];
  const stored = locked?.save();
  const { jobs: started, saved } = schedule(tx, taken, new Map(), leaseMs);

  const jobs = [...(recorded?.jobs ?? []), ...started];
  const paying = started.find(isPayoutCall);
  const debtMs = debtBeforeMs + (paying ? pace.intervalMs : 0);
  await Promise.all([
    debtMs > oldDebtMs && saveDebt(tx, debtMs),
    (paying || isAnswered) && saveCalling(tx, paying?.claim ?? null, CALL_PATIENCE_MS),
    stored,
    saved,
  ]);
  const [outbox] = await Promise.all([
    jobs.some(({ step }) => step.kind === 'send') ? outboxPosition(tx) : undefined,
    tx.commit(),
  ]);
  const planned = [...(recorded?.planned ?? []), ...taken];
  return {
    jobs,
    outbox,
    mustCompare: hasWork && !isOpen ? incarnation : undefined,
    executions: planned.map(({ execution }) => execution),
    alerts: recorded?.alerts ?? [],
    wasFull,
    shortestWaitMs: planned.reduce(
      (shortest, { next }) => (next?.kind === 'wait' ? Math.min(shortest, next.delayMs) : shortest),
      Math.min(pace.waitMs(debtMs) || Infinity, ...paused.map(({ until }) => until - now)),
    ),
  };
}

const isPayoutCall = ({ step, approval }: Job): boolean => step.kind === 'send' && isBatched(approval);

function debtAfterThrottling(finished: readonly FinishedCall[], pace: Pace): number {
  const { shortest, longest } = THROTTLED_PAUSE_MS;
  const debts = finished.flatMap(({ jobs: [job], answer }) =>
    isPayoutCall(job) && answer.kind === 'deferred' && answer.isThrottled
      ? pace.debtAfterPause(Math.min(longest, Math.max(shortest, answer.retryAfterMs ?? 0)))
      : [],
  );
  return Math.max(0, ...debts);
}

/** Payouts that are not in the one call stay due, and keep their place in the queue. */
function planDue(
  executions: readonly PaymentExecution[],
  { conditions, number }: Round,
  isCallFree: boolean,
): Planned[] {
  const planned: Planned[] = [];
  const ready: ReadyPayout[] = [];
  for (const execution of executions) {
    const next = planWhenDue(execution, conditions);
    if (next.kind === 'ready') ready.push({ execution, request: next.request });
    else planned.push({ execution, next });
  }
  const call = isCallFree ? nextPayoutCall(ready, conditions, Math.random()) : undefined;
  const started = new Map(call ? startPayouts(call, batchIdOf(number), conditions) : []);
  const changed = ready.filter(({ execution }) => execution.events.length > 0);
  return [
    ...planned,
    ...changed.map(({ execution }): Planned => ({
      execution,
      next: started.get(execution) ?? { kind: 'wait', delayMs: 0 },
    })),
  ];
}
