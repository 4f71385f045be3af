import { columnsOf, type Sql } from '#eventing';
import type { Meter, Window } from '#spending';
import { idFloor } from '../ids.js';
import { usedBy } from './budget.js';
import type { BudgetAggregate } from './budget-aggregate.js';
import { COUNTED_STATUSES } from './payment-row.js';

export interface MeteredBudget {
  /** Undefined for a shared budget. */
  readonly rootId?: string;
  readonly budgetId: string;
  readonly windows: readonly Window[];
}

/** The payments to add to a meter, or take from it, to move its start to the window's. */
interface Shift {
  readonly owner: MeteredBudget;
  readonly window: Window;
  readonly base: Meter | undefined;
  readonly fromMs: number;
  readonly toMs: number;
}

const END_OF_TIME_MS = 36 ** 10 - 1;

const COUNTED_IN_SHARED = `status || '' IN ${COUNTED_STATUSES} AND shift.budget_id = ANY(budget_ids)`;
const COUNTED_UNDER_ROOT = `payments.stream = shift.root AND status IN ${COUNTED_STATUSES} AND shift.budget_id = ANY(budget_ids)`;

/**
 * Brings meters to their windows. It reads only the payments that have entered or left a window since the last time,
 * and nothing while a calendar period lasts. A meter that is new, after an amendment or a rebuild, is summed once.
 */
export async function advanceMeters(
  sql: Sql,
  budgets: BudgetAggregate,
  owners: readonly MeteredBudget[],
): Promise<void> {
  const due = owners.flatMap((owner) => {
    const { meters } = budgets.budget(owner.budgetId).usage;
    return owner.windows.flatMap((window) => shiftOf(owner, window, meters[window.key]));
  });
  // Nothing counts against an unused budget. Summing for a new task would read all its root's payments in the window.
  const isUnused = ({ owner }: Shift): boolean => usedBy(budgets.budget(owner.budgetId)) === 0n;
  for (const { owner, window } of due.filter(isUnused))
    setMeter(budgets, owner, window, { startMs: window.startMs, cents: 0n, count: 0, oldestMs: undefined });
  const shifts = due.filter((shift) => !isUnused(shift));
  if (shifts.length === 0) return;
  const counted = shifts.every(({ owner }) => owner.rootId !== undefined)
    ? COUNTED_UNDER_ROOT
    : COUNTED_IN_SHARED;
  const rows = await sql.query<{ cents: string; count: number; oldest: Date | null }>(
    `SELECT moved.cents::text, moved.count::int, (
       SELECT decided_at FROM payments WHERE ${counted} AND id >= shift.oldest ORDER BY id LIMIT 1
     ) AS oldest
     FROM unnest($1::text[], $2::text[], $3::text[], $4::text[], $5::text[])
       WITH ORDINALITY AS shift (root, budget_id, low, high, oldest, nth),
     LATERAL (
       SELECT coalesce(sum(cents + fee_cents), 0) AS cents, count(*) FROM payments
       WHERE ${counted} AND id >= shift.low AND id < shift.high
     ) AS moved ORDER BY nth`,
    columnsOf(
      shifts,
      ({ owner }) => owner.rootId,
      ({ owner }) => owner.budgetId,
      ({ fromMs }) => idFloor('pay', fromMs),
      ({ toMs }) => idFloor('pay', toMs),
      (shift) => idFloor('pay', searchOldestFrom(shift)),
    ),
  );
  shifts.forEach(({ owner, window, base }, index) => {
    const { cents = '0', count = 0, oldest = null } = rows[index] ?? {};
    const sign = base && base.startMs < window.startMs ? -1 : 1;
    setMeter(budgets, owner, window, {
      startMs: window.startMs,
      cents: (base?.cents ?? 0n) + BigInt(sign) * BigInt(cents),
      count: (base?.count ?? 0) + sign * count,
      oldestMs: oldest?.getTime(),
    });
  });
}

function setMeter(
  budgets: BudgetAggregate,
  { budgetId }: MeteredBudget,
  { key }: Window,
  meter: Meter,
): void {
  const budget = budgets.budget(budgetId);
  budgets.replaceBudget({
    ...budget,
    usage: { ...budget.usage, meters: { ...budget.usage.meters, [key]: meter } },
  });
}

function shiftOf(owner: MeteredBudget, window: Window, meter: Meter | undefined): Shift[] {
  const { startMs } = window;
  if (meter?.startMs === startMs) return [];
  // A new calendar period is nearly empty, so summing it is cheaper than subtracting the last.
  if (!meter || window.rollingMs === undefined)
    return [{ owner, window, base: undefined, fromMs: startMs, toMs: END_OF_TIME_MS }];
  // The start moves back when the database's clock does.
  return [
    {
      owner,
      window,
      base: meter,
      fromMs: Math.min(meter.startMs, startMs),
      toMs: Math.max(meter.startMs, startMs),
    },
  ];
}

function searchOldestFrom({ window, base }: Shift): number {
  if (!base || base.startMs > window.startMs) return window.startMs;
  return Math.max(window.startMs, base.oldestMs ?? END_OF_TIME_MS);
}
