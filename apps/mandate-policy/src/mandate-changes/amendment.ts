import { charge, chargeOf, nearlyUsedEvent, sharedBudgetId, usedIn, type MandateRecord } from '#spending';
import type { Breach, Stopped } from '#contracts';
import type { NewEvent, Sql } from '#eventing';
import { formatAmount, toCents } from '#money';
import { judgeHold } from '../holds/amended-hold.js';
import { endingOf, LISTED, stoppedHolds, type EndedHold } from '../holds/ending.js';
import { readHolds } from '../holds/open-hold.js';
import { slicer } from '../slices.js';
import type { StoredState } from '../state/stored-state.js';

/** What else happens when `draft` takes the place of `amended`. It changes `state`, and nothing in the database. */
export async function effectsOfAmendment(
  sql: Sql,
  state: StoredState,
  amended: MandateRecord,
  draft: MandateRecord,
): Promise<{ events: NewEvent[]; stopped: Stopped }> {
  const { rootId } = amended;
  const isKept = amended.terms.name !== undefined;
  const before = state.budget(rootId);
  const holds = await readHolds(sql, 'stream', rootId);
  // Other agents wait for a shared budget's lock, and only a budget that some hold does not count against yet judges any.
  const budgets = draft.terms.budgets?.filter((name) =>
    holds.some(({ row }) => !row.budget_ids.includes(sharedBudgetId(name))),
  );
  const mandate = { ...draft, terms: { ...draft.terms, budgets } };
  const subjects = holds.map((hold) => ({ mandate, facts: hold.proposal, hold }));
  const resolved = await state.readSubjects(sql, isKept ? subjects : [], {
    // All of them at once, or two transactions could take them in opposite orders.
    payments: isKept && budgets?.length ? holds.map(({ row }) => row) : [],
    guardsPayees: false,
  });
  const pause = slicer();
  const superseded: Breach = {
    rule: 'mandate',
    reason: 'superseded',
    message: `Its mandate was replaced by ${draft.id}.`,
  };
  const ended: EndedHold[] = [];
  const events: NewEvent[] = [];
  // As if proposed again in their order: the latest no longer fit, and one that ends takes no room from another.
  for (const { row } of holds) charge(state, chargeOf(row), -1);
  if (!isKept) ended.push(...holds.toReversed().map((hold) => ({ hold, breaches: [superseded] })));
  for (const subject of resolved.toReversed()) {
    const judged = await judgeHold(sql, state, amended.terms, subject);
    if ('breaches' in judged) ended.push({ hold: subject.hold, ...judged });
    else {
      charge(state, chargeOf(judged.row), 1);
      events.push(...judged.events);
    }
    await pause();
  }
  const after = { ...state.budget(rootId), cap: toCents(draft.terms.maxTotal) };
  const warning = nearlyUsedEvent({ mandateId: draft.id, terms: draft.terms }, before, after);
  return {
    events: [...ended.map(endingOf), ...events, ...(warning ? [{ ...warning, stream: rootId }] : [])],
    stopped: {
      ...stoppedHolds(ended),
      ...(isKept ? { tasks: [], taskCount: 0 } : await liveTasksOf(sql, amended)),
    },
  };
}

/** A run may be too large to judge under this lock, so its items are judged by the new terms only as they are released. */
export async function warningsOfRuns(
  sql: Sql,
  state: StoredState,
  amended: MandateRecord,
  { terms }: MandateRecord,
): Promise<string[]> {
  const runs = await sql.query<{ id: string; name: string }>(
    `SELECT id, state ->> 'name' AS name FROM runs WHERE stream = $1 AND status IN ('deciding', 'held', 'scheduled') ORDER BY id DESC LIMIT 20`,
    [amended.rootId],
  );
  const fate =
    amended.terms.name === undefined
      ? 'It is stopped, because the amended mandate has no name.'
      : 'When its items are due, those that the new terms do not allow end unpaid. If nobody approved it and it passes a new tier, it is stopped then.';
  const excess = usedIn(state.budget(amended.rootId)) - toCents(terms.maxTotal);
  return [
    ...runs.map(({ id, name }) => `The run ${JSON.stringify(name)} (${id}) is open. ${fate}`),
    ...(runs.length > 0 && excess > 0n && amended.terms.name !== undefined
      ? [
          `With its open runs, the mandate is ${formatAmount(excess, terms.currency)} ${terms.currency} over the new total. The items that are due first end until it fits, so stop the run that you can best do without.`,
        ]
      : []),
  ];
}

async function liveTasksOf(
  sql: Sql,
  { id, rootId }: MandateRecord,
): Promise<Pick<Stopped, 'tasks' | 'taskCount'>> {
  const rows = await sql.query<{ id: string; task: string; total: number }>(
    `SELECT id, task, count(*) OVER ()::int AS total FROM mandates AS opened
     WHERE root_id = $1 AND task IS NOT NULL AND chain[1] = $2
       AND NOT EXISTS (SELECT FROM mandates WHERE id = ANY(opened.chain) AND status = 'revoked')
     ORDER BY id DESC LIMIT ${LISTED}`,
    [rootId, id],
  );
  return { tasks: rows.map(({ total, ...task }) => task), taskCount: rows[0]?.total ?? 0 };
}
