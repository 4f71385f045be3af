import type { PayeeChange, ReviewedItem, RunReview } from '#contracts';
import { readValues, type Sql } from '#eventing';
import { formatAmount } from '#money';
import { LARGEST, readUnusual } from '../payments/unusual.js';
import { COUNTED_STATUSES } from '../state/payment-rows.js';
import { UNRELEASED_ITEMS } from './items.js';
import { findRepeats } from './repeats.js';
import { readRuns, type StoredRun } from './run-rows.js';

const SHOWN = 20;

interface ItemRow extends Pick<ReviewedItem, 'line' | 'id' | 'payee'> {
  readonly recipient: string;
  readonly cents: string;
  readonly invoice: string | null;
  readonly note: string | null;
  readonly total: number;
}

const noteOn = (reasons: string): string =>
  `(SELECT min(concern ->> 'message') FROM json_array_elements(concerns) AS concern WHERE concern ->> 'reason' IN (${reasons}))`;
const DUPLICATE_NOTE = `coalesce(${noteOn(`'possible_duplicate', 'rejected_before'`)},
  CASE WHEN run_line IN (SELECT unnest($2::int[])) THEN 'A run within five days of this one pays this account the same amount.' END)`;
const CHANGE_NOTE = noteOn(`'account_change'`);

/** Each capture is refunded for the first time, which tells nobody anything. */
const IS_FIRST = `capture_id IS NULL AND (
  SELECT true FROM payments AS earlier WHERE earlier.recipient = payments.recipient AND earlier.id < $2 AND earlier.status || '' = 'paid' LIMIT 1
) IS NULL`;

const byPayee = (run: string, statuses: string): string => `(
  SELECT payee, sum(cents) AS cents, min(recipient) FILTER (WHERE capture_id IS NULL) AS recipient FROM payments
  WHERE run_id = ${run} AND ${statuses} GROUP BY 1)`;

/** An item that failed was still part of what was let through. */
const DIFFERENCES = `
  SELECT * FROM (
    SELECT kind, payee, before.cents::text AS before, after.cents::text AS after, count(*) OVER (PARTITION BY kind)::int AS total,
      row_number() OVER (PARTITION BY kind ORDER BY abs(coalesce(after.cents, 0) - coalesce(before.cents, 0)) DESC, after.cents DESC, payee) AS nth
    FROM ${byPayee('$1', `status IN ${COUNTED_STATUSES}`)} AS after
      FULL JOIN ${byPayee('$2', `status NOT IN ('denied', 'rejected')`)} AS before USING (payee),
    unnest(ARRAY[
      CASE WHEN before.cents IS NULL THEN 'added' WHEN after.cents IS NULL THEN 'removed' WHEN after.cents <> before.cents THEN 'amount' END,
      CASE WHEN after.recipient <> before.recipient THEN 'account' END]) AS kind
    WHERE kind IS NOT NULL
  ) AS changes WHERE nth <= ${SHOWN} ORDER BY nth`;

/** By item. The other facts would mark every item of a large run, or have a list of their own. */
async function readUnusualNotes(sql: Sql, runId: string): Promise<Record<string, string>> {
  const largest = `SELECT id FROM ${UNRELEASED_ITEMS} ORDER BY cents DESC, run_line LIMIT ${LARGEST}`;
  const found = await readUnusual(sql, await readValues(sql, largest, [runId]));
  return Object.fromEntries(
    [...found].flatMap(([id, facts]) => {
      const told = facts.filter(({ kind }) => kind === 'above_usual_amount' || kind === 'account_changed');
      return told.length > 0 ? [[id, told.map(({ message }) => message).join(' ')]] : [];
    }),
  );
}

/** What an approver should look at in a run, without reading every line. */
export async function reviewOf(sql: Sql, run: StoredRun): Promise<RunReview> {
  const { runId, currency } = run;
  const sample = async (
    condition: string,
    note: string,
    ...values: unknown[]
  ): Promise<RunReview['likelyDuplicates']> => {
    const rows = await sql.query<ItemRow>(
      `SELECT run_line AS line, id, payee, recipient, cents, invoice, ${note} AS note, count(*) OVER ()::int AS total
       FROM ${UNRELEASED_ITEMS} AND ${condition} ORDER BY payments.cents DESC, run_line LIMIT ${SHOWN}`,
      [runId, ...values],
    );
    const items = rows.map(({ line, id, payee, recipient, cents, invoice, note }) => ({
      line,
      id,
      payee,
      account: recipient.slice(recipient.indexOf(' ') + 1),
      amount: formatAmount(BigInt(cents), currency),
      invoice: invoice ?? undefined,
      note: note ?? undefined,
    }));
    return { count: rows[0]?.total ?? 0, items };
  };
  const { lines } = await findRepeats(sql, run);
  return {
    largest: (await sample('true', 'NULL')).items,
    likelyDuplicates: await sample(`${DUPLICATE_NOTE} IS NOT NULL`, DUPLICATE_NOTE, lines),
    changingAccounts: await sample(`${CHANGE_NOTE} IS NOT NULL`, CHANGE_NOTE),
    firstTimeAccounts: await sample(IS_FIRST, 'NULL', runId.replace('run', 'pay')),
    unusual: await sample(
      '$2::jsonb ? id',
      '$2::jsonb ->> id',
      JSON.stringify(await readUnusualNotes(sql, runId)),
    ),
    lastRun: await compareWithLast(sql, run),
  };
}

async function compareWithLast(
  sql: Sql,
  { runId, stream, currency }: StoredRun,
): Promise<RunReview['lastRun']> {
  const [last] = await readRuns(
    sql,
    `stream = $1 AND id < $2 AND retry_of IS NULL AND state ->> 'clearedAt' IS NOT NULL ORDER BY id DESC LIMIT 1`,
    [stream, runId],
  );
  if (!last) return null;
  const rows = await sql.query<PayeeChange & { kind: string; total: number }>(DIFFERENCES, [
    runId,
    last.runId,
  ]);
  const amountOf = (cents: string | null): string | null => cents && formatAmount(BigInt(cents), currency);
  const changes = (kind: string): { count: number; items: PayeeChange[] } => {
    const own = rows.filter((row) => row.kind === kind);
    const items = own.map(({ payee, before, after }) => ({
      payee,
      before: amountOf(before),
      after: amountOf(after),
    }));
    return { count: own[0]?.total ?? 0, items };
  };
  return {
    id: last.runId,
    name: last.name,
    count: last.count,
    total: last.total,
    added: changes('added'),
    removed: changes('removed'),
    changedAmounts: changes('amount'),
    changedAccounts: changes('account'),
  };
}
