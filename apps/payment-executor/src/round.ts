import { randomUUID } from 'node:crypto';
import type { PayPalIds } from '#contracts';
import { recoveredAt, type Journal, type Transaction } from '#eventing';
import { hear } from './rules/hear.js';
import { planAfter, planWhenDue } from './rules/plan.js';
import type { Approval } from './rules/progress.js';
import type { Next, Policy, Report, Step } from './rules/steps.js';
import type { Turn } from './rules/turn.js';
import { takeTurns } from './store/executions.js';
import { enqueue, lockDue, lockWork, reschedule, type Booking, type Hold } from './store/work.js';

/** A step that this replica holds the lease for. */
export interface Job {
  readonly approval: Approval;
  readonly claim: string;
  readonly step: Step;
  readonly ids: PayPalIds;
}

export interface FinishedJob extends Job {
  readonly report: Report;
}

export interface RoundInput {
  readonly finished: readonly FinishedJob[];
  /** How many payments may be taken up. */
  readonly room: number;
  /** The payments that this replica has in hand, finished or not. */
  readonly inHand: readonly string[];
  readonly leaseMs: number;
  readonly policy: Policy;
}

export interface RoundResult {
  readonly jobs: readonly Job[];
  readonly turns: readonly Turn[];
  /** The round took as many as it had room for, so more may be due. */
  readonly wasFull: boolean;
  readonly shortestWaitMs: number;
}

interface Played {
  readonly turn: Turn;
  /** Absent where this replica no longer holds the payment. */
  readonly next?: Next;
}

/**
 * One transaction's work: it records the answers that have come in, and takes up the payments that are due.
 * The jobs that it returns may be started only once it has committed, because their attempts are recorded in it.
 */
export async function playRound(tx: Transaction, journal: Journal, input: RoundInput): Promise<RoundResult> {
  const { finished, room, policy, leaseMs } = input;
  const holds = await lockWork(
    tx,
    finished.map(({ approval }) => approval.paymentId),
  );
  const due = await lockDue(tx, room, input.inHand);
  if (finished.length + due.length === 0)
    return { jobs: [], turns: [], wasFull: false, shortestWaitMs: Infinity };
  const restoredAt = due.length > 0 ? (await recoveredAt(tx))?.getTime() : undefined;

  const approvals = [...finished.map(({ approval }) => approval), ...due];
  const played = await takeTurns(tx, journal, approvals, (turnOf): Played[] => [
    ...finished.map(({ approval, claim, report }) => {
      const turn = turnOf(approval);
      hear(turn, report);
      // A replica that has lost its lease still tells what it learnt, but starts nothing.
      const isHolder = holds.get(approval.paymentId)?.claim === claim;
      return { turn, next: isHolder ? planAfter(turn, report, policy, Math.random()) : undefined };
    }),
    ...due.map((approval) => ({
      turn: turnOf(approval),
      next: planWhenDue(turnOf(approval), policy, restoredAt),
    })),
  ]);

  return {
    jobs: await book(tx, played, holds, leaseMs),
    turns: played.map(({ turn }) => turn),
    wasFull: room > 0 && due.length === room,
    shortestWaitMs: Math.min(...played.map(({ next }) => (next?.kind === 'wait' ? next.delayMs : Infinity))),
  };
}

/** Writes down when each payment is next due, and leases those that have a step to take now. */
async function book(
  tx: Transaction,
  played: readonly Played[],
  holds: ReadonlyMap<string, Hold>,
  leaseMs: number,
): Promise<Job[]> {
  const claim = randomUUID();
  const jobs: Job[] = [];
  const bookings: Booking[] = [];
  const revived: Approval[] = [];
  for (const { turn, next } of played) {
    const { approval, ids } = turn;
    const { paymentId } = approval;
    if (next === undefined) {
      if (turn.facts.length > 0 && !holds.has(paymentId)) revived.push(approval);
    } else if (next.kind === 'stop' || next.kind === 'wait') {
      bookings.push({ paymentId, dueInMs: next.kind === 'wait' ? next.delayMs : undefined });
    } else {
      bookings.push({ paymentId, dueInMs: leaseMs, claim });
      jobs.push({ approval, claim, step: next, ids });
    }
  }
  await reschedule(tx, bookings);
  await enqueue(tx, revived);
  return jobs;
}
