import type { EventData } from '#contracts';
import { columnsOf, type Sql } from '#eventing';
import { isCode, isKnownType, kindOfRow } from '#statements';
import { DAY_MS, iso, isoSpan, overlapOf, type Span } from '../spans.js';
import { enqueueUnconfirmed } from '../store/queue.js';
import { noCover, silenceWarnings, type Cover } from './coverage.js';

// Release 1 stored rows and coverage under rules that were too lenient, and did not keep the files.

const BATCH_ROWS = 5_000;
const AGAIN = 'Import the file again.';

/** Only a row's balance impact made a known name a memo, and only a name or a code made it a payment. */
function kindToday(stored: string, description: string): string {
  const kind = kindOfRow(description, '', true);
  const isMemoByImpact =
    stored === 'memo' && !isCode(description) && isKnownType(description) && kind !== 'unknown';
  return stored === 'payment' || isMemoByImpact ? stored : kind;
}

/** Classes a batch of its debits again, and queues those that change. Answers whether more may be left. */
export async function reviewRows(tx: Sql): Promise<boolean> {
  const rows = await tx.query<{ place: string; kind: string; description: string }>(
    `SELECT ctid::text AS place, kind, description FROM book_rows WHERE is_reviewed IS NULL AND amount < 0
     LIMIT $1 FOR UPDATE SKIP LOCKED`,
    [BATCH_ROWS],
  );
  if (rows.length === 0) return false;
  await tx.query(
    `WITH reviewed AS (
       UPDATE book_rows SET kind = given.kind, is_reviewed = true
       FROM unnest($1::tid[], $2::text[], $3::text[]) AS given (place, was, kind)
       WHERE ctid = ANY($1::tid[]) AND ctid = place RETURNING transaction_id, at, was, given.kind
     )
     INSERT INTO queue (subject, at, awaits)
     SELECT transaction_id, at, 'catch_up' FROM reviewed WHERE was <> kind OR kind = 'withdrawal'`,
    columnsOf(
      rows,
      ({ place }) => place,
      ({ kind }) => kind,
      ({ kind, description }) => kindToday(kind, description),
    ),
  );
  return rows.length === BATCH_ROWS;
}

interface StoredLoad {
  readonly loadId: string;
  readonly facts: EventData<'statement.imported'>;
  readonly first: Date | null;
  readonly last: Date | null;
  /** Whether every type is a code and no row is a debit, as when a report was read as a download. */
  readonly isUnsigned: boolean | null;
}

/** A row outside the declared period shows that the file was cut elsewhere, and zones differ by up to a day. */
function coverToday({ facts, first, last, isUnsigned }: StoredLoad, declared: Span): Cover {
  if (isUnsigned)
    return noCover(
      `Release 1 read this STL or TRR report as a download, and its debits as credits. ${AGAIN}`,
    );
  const span = first && last ? { from: first.getTime(), to: last.getTime() + 1 } : undefined;
  if (!span || (declared.from <= span.from && span.to <= declared.to))
    return { coverage: facts.coverage, warnings: silenceWarnings(declared, facts.rows, span) };
  const outside = `Its rows run from ${iso(span.from)} to ${iso(span.to - 1)}, beyond the declared period`;
  const inner = { from: declared.from + DAY_MS, to: declared.to - DAY_MS };
  if (!overlapOf(inner, span)) return noCover(`${outside}. ${AGAIN}`);
  const warning = `${outside}, and release 1 did not keep its time zone, so it covers a day less at each end. ${AGAIN}`;
  return { coverage: isoSpan(inner), warnings: [warning, ...silenceWarnings(inner, facts.rows, span)] };
}

/** Checks the coverage of its imports against their rows. */
export async function reviewLoads(tx: Sql): Promise<void> {
  const loads = await tx.query<StoredLoad>(
    `SELECT load_id AS "loadId", facts, seen.* FROM counted_loads JOIN statements ON id = statement_id, LATERAL (
       SELECT min(at) AS first, max(at) AS last, bool_and(description ~ '^T\\d{4}$' AND amount >= 0) AS "isUnsigned"
       FROM book_rows WHERE load_id = counted_loads.load_id
     ) AS seen WHERE warnings IS NULL ORDER BY load_id`,
  );
  for (const load of loads) {
    const { coverage, statesItsPeriod } = load.facts;
    const declared = coverage &&
      !statesItsPeriod && { from: Date.parse(coverage.from), to: Date.parse(coverage.to) };
    const { warnings, ...review } = declared ? coverToday(load, declared) : { warnings: [] };
    await tx.query('UPDATE loads SET warnings = $2, review = $3 WHERE id = $1', [
      load.loadId,
      JSON.stringify(warnings),
      review,
    ]);
    if (declared) await enqueueUnconfirmed(tx, declared);
  }
}

/** Its debits in the span that have not been classed again yet. */
export async function countUnreviewed(sql: Sql, { from, to }: Span): Promise<number> {
  const [row] = await sql.query<{ count: number }>(
    'SELECT count(*)::int AS count FROM book_rows WHERE is_reviewed IS NULL AND amount < 0 AND at >= $1 AND at < $2',
    [iso(from), iso(to)],
  );
  return row?.count ?? 0;
}
