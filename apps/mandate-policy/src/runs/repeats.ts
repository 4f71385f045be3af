import { timeOfId, type Concern } from '#contracts';
import { columnsNamed, type Sql } from '#eventing';
import { COUNTED_STATUSES } from '../state/payment-rows.js';
import { readRun } from './run-rows.js';
import type { RunHeader } from './run-state.js';

export interface Repeats {
  /** The lines that a recent run pays too. */
  readonly lines: readonly number[];
  /** Set where they are most of this run, or most of the other. */
  readonly concern: Concern | undefined;
}

/** What an item would pay. */
export interface Fingerprint {
  readonly line: number;
  readonly recipient: string;
  readonly cents: bigint;
  readonly invoice: string | undefined;
}

const DAYS = 5;

/**
 * Two items are alike by account and amount, unless both have an invoice and those differ. Each earlier item is filed under its
 * invoice and under `*`, so that the join is by equality and stays linear when thousands of rows go to one account.
 */
const twinsOf = (items: string): string => `
  WITH earlier AS (
    SELECT recipient, cents, key, max(run_id) AS run_id FROM payments, unnest(ARRAY['*', '=' || coalesce(invoice, '')]) AS key
    WHERE run_id = ANY($1) AND (status IN ${COUNTED_STATUSES} OR run_id = ANY($2) AND status <> 'denied') GROUP BY 1, 2, 3
  ), twins AS (
    SELECT line, max(run_id) AS run_id FROM ${items} AS item (line, recipient, cents, invoice),
      unnest(CASE WHEN invoice IS NULL THEN ARRAY['*'] ELSE ARRAY['=' || invoice, '='] END) AS probe (key), earlier
    WHERE (earlier.recipient, earlier.cents, earlier.key) = (item.recipient COLLATE "C", item.cents, probe.key) GROUP BY 1
  )
  SELECT run_id AS id, json_agg(line) AS lines FROM twins GROUP BY 1 ORDER BY count(*) DESC, 1 DESC`;

/**
 * The runs that pay within five days of the time from `$3` to `$4` or now. One that waited for a person or a pause pays
 * from its date until its last item is sent.
 */
const RECENT = `
  SELECT id, coalesce(state #>> '{ending,review,by,role}' NOT IN ('agent', 'system'), false) AS "isRefused"
  FROM runs, (SELECT $3::timestamptz - interval '${DAYS} days' AS since) AS own
  WHERE id <> $1 AND currency = $2 AND status <> 'denied' AND until > since
    AND due_at < greatest($4::timestamptz, now()) + interval '${DAYS} days'
    AND greatest(due_at, coalesce((
      SELECT coalesce(sent_at, now()) FROM payments WHERE run_id = runs.id AND status || '' IN ${COUNTED_STATUSES} ORDER BY run_line DESC LIMIT 1
    ), least(until, now()))) > since`;

/**
 * Compares a run with every recent run of any agent, and with what a person stopped or rejected in those. Without `given` it
 * compares the run's stored items: of two copies that are sent at once, the one that ends last then sees all of the other.
 */
export async function findRepeats(
  sql: Sql,
  run: RunHeader,
  given?: readonly Fingerprint[],
): Promise<Repeats> {
  const { runId, currency, payAt, retryOf, by } = run;
  const recent = await sql.query<{ id: string; isRefused: boolean }>(RECENT, [
    runId,
    currency,
    payAt ?? new Date(timeOfId(runId)),
    payAt,
  ]);
  if (recent.length === 0) return { lines: [], concern: undefined };
  const isPersonsRetry = retryOf !== undefined && by.role !== 'agent';
  const refused = recent.filter(({ isRefused }) => isRefused && !isPersonsRetry).map(({ id }) => id);
  const twins = await sql.query<{ id: string; lines: number[] }>(
    twinsOf(
      given
        ? 'unnest($3::int[], $4::text[], $5::bigint[], $6::text[])'
        : `(SELECT run_line, recipient, cents, invoice FROM payments WHERE run_id = $3 AND status IN ${COUNTED_STATUSES})`,
    ),
    [
      recent.map(({ id }) => id),
      refused,
      ...(given ? columnsNamed(given, 'line', 'recipient', 'cents', 'invoice') : [runId]),
    ],
  );
  const lines = twins.flatMap((each) => each.lines);
  const [closest] = twins;
  if (!closest) return { lines, concern: undefined };
  const other = await readRun(sql, closest.id);
  if (2 * lines.length <= run.itemCount && 2 * closest.lines.length <= other.itemCount)
    return { lines, concern: undefined };
  // Whoever may read this run reads the message.
  const isReadable =
    other.agent === run.agent && (run.task === undefined || other.mandateId === run.mandateId);
  const name = isReadable ? `${JSON.stringify(other.name)} (${other.runId})` : 'one of another agent or task';
  const message = `It is likely a duplicate: ${lines.length} of its ${run.itemCount} items pay the same account the same amount as a run within ${DAYS} days of it, mostly ${name}${refused.includes(other.runId) ? `, which a person ${other.status}` : ''}.`;
  return {
    lines,
    concern: { reason: 'possible_duplicate', message, duplicateOf: isReadable ? other.runId : undefined },
  };
}
