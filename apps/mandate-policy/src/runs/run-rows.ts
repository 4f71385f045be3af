import type { Caller, OutlayEvent } from '#contracts';
import type { Sql } from '#eventing';
import { Problem } from '#service';
import { isReadableBy } from '#spending';
import { UNRELEASED_STATUSES } from '../state/payment-rows.js';
import { evolveRun, isOpen, nameKeyOf, type RunEvent, type RunState } from './run-state.js';

export interface StoredRun extends RunState {
  /** Its root's and its tasks'. */
  readonly budgetIds: readonly string[];
  readonly isDue: boolean;
}

export const isRunEvent = (event: OutlayEvent): event is RunEvent => event.type.startsWith('run.');

/** `rest` is what follows `WHERE`. */
export async function readRuns(
  sql: Sql,
  rest: string,
  values: readonly unknown[] = [],
): Promise<StoredRun[]> {
  const rows = await sql.query<{ state: RunState; budget_ids: string[]; is_due: boolean }>(
    `SELECT state, budget_ids, due_at <= clock_timestamp() AS is_due FROM runs WHERE ${rest}`,
    values,
  );
  return rows.map(({ state, budget_ids: budgetIds, is_due: isDue }) => ({ ...state, budgetIds, isDue }));
}

/** For a run that is known to exist. */
export const readRun = async (sql: Sql, id: string): Promise<StoredRun> =>
  (await readRuns(sql, 'id = $1', [id]))[0] as StoredRun;

export async function requireRun(sql: Sql, id: string, caller: Caller): Promise<StoredRun> {
  const [run] = await readRuns(sql, 'id = $1', [id]);
  const owner = run && {
    agent: run.agent,
    task: run.task ?? null,
    budget_ids: run.budgetIds,
    key_id: run.by.id,
  };
  if (!owner || !isReadableBy(caller, owner))
    throw Problem.notFound('There is no run with this id. GET /v1/runs lists them.');
  return run;
}

export async function applyRunEvent(sql: Sql, event: RunEvent): Promise<void> {
  const [row] = await sql.query<{ state: RunState }>('SELECT state FROM runs WHERE id = $1', [
    event.data.runId,
  ]);
  const run = evolveRun(row?.state, event);
  const { runId, stream, status, idempotency, tiers, given } = run;
  if (!idempotency) return;
  await sql.query(
    `INSERT INTO runs (id, stream, budget_ids, agent, name_key, key_hash, status, currency, due_at, retry_of, state, until)
     VALUES ($1, $2, coalesce((SELECT root_id || chain[2:] FROM mandates WHERE id = $3 AND root_id = $2), '{}'), $4, $5, $6, $7, $8, $9, $10, $11, greatest($9::timestamptz, $12))
     ON CONFLICT (id) DO UPDATE SET status = $7, state = $11, until = excluded.until`,
    [
      ...[
        runId,
        stream,
        run.mandateId,
        run.agent,
        // Nobody chooses a retry's name, so it takes none.
        run.retryOf === undefined ? nameKeyOf(run.name) : runId,
        idempotency.keyHash,
        status,
        run.currency,
      ],
      ...[
        run.payAt ?? run.createdAt,
        run.retryOf,
        JSON.stringify(run),
        isOpen(run) ? 'infinity' : event.time,
      ],
    ],
  );
  // Held and scheduled payments count alike, so no budget changes, and one event serves any number of items.
  if (event.type === 'run.approved' && event.data.isLast) {
    const { by, note } = event.data.review;
    await sql.query(
      `UPDATE payments SET status = 'scheduled', review = $2, approvals = $3, approved_at = $4
       WHERE run_id = $1 AND status IN ${UNRELEASED_STATUSES}`,
      [runId, { by, note }, { tiers, given }, event.time],
    );
  }
}
