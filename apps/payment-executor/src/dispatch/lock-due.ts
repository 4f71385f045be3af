import type { Sql } from '#eventing';
import { lockDue, lockDueBatches, lockEndings } from '../executions/work.repository.js';
import type { Approval } from '../rules/execution-state.js';

/** These bound one transaction. */
const ENDINGS_AT_ONCE = 500;
const BATCHES_AT_ONCE = 8;

export interface Room {
  /** How many calls may be started. */
  readonly calls: number;
  /** How many payouts a call may take now. With 0, they stay in the queue. */
  readonly payouts: number;
  readonly hasEndings: boolean;
  readonly pausedAgents: readonly string[];
  /** The payments that this replica has leased. */
  readonly except: readonly string[];
}

/** Ending a stopped payment takes no call, so it goes on while PayPal is down. */
export async function lockAllDue(tx: Sql, room: Room): Promise<{ due: Approval[]; wasFull: boolean }> {
  const { calls, payouts, except } = room;
  const [repeats, fresh, endings, dueReads, dueOthers] = await Promise.all([
    lockDueBatches(tx, { isPaced: true, limit: Math.min(payouts, 2), except }),
    lockDue(tx, { isPaced: true, limit: payouts, except, exceptAgents: room.pausedAgents }),
    room.hasEndings ? lockEndings(tx, ENDINGS_AT_ONCE, except) : [],
    lockDueBatches(tx, { isPaced: false, limit: Math.min(calls - 1 || 1, BATCHES_AT_ONCE), except }),
    lockDue(tx, { isPaced: false, limit: calls, except, exceptAgents: [] }),
  ]);
  // The payouts' call comes first. What it leaves no room for stays due.
  const rest = Math.max(0, calls - Math.min(1, repeats.length + fresh.length));
  const [reads, others] = [rest > 0 ? dueReads : [], dueOthers.slice(0, rest)];
  const all = [...repeats, ...fresh, ...endings, ...reads, ...others];
  const isFull = (rows: readonly Approval[], limit: number): boolean => limit > 0 && rows.length >= limit;
  return {
    due: [...new Map(all.map((approval) => [approval.paymentId, approval])).values()],
    wasFull:
      isFull(fresh, payouts) || isFull(others, rest) || repeats.length + reads.length + endings.length > 0,
  };
}
