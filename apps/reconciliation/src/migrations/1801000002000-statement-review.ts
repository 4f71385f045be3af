import type { EventData } from '#contracts';
import { columnsOf, OneWayMigration, type Sql } from '#eventing';
import { isCode, isKnownType, kindOfRow } from '#statements';
import { DAY_MS, iso, isoSpan, overlapOf, spanOf, type Span } from '../spans.js';
import { noCover, silenceWarnings, type Cover } from '../statements/coverage.js';
import { enqueueUnconfirmed } from '../store/queue.js';

const AGAIN = 'Import the file again.';

/** Only a row's balance impact made a known name a memo, and only a name or a code made it a payment. */
function kindToday(stored: string, description: string): string {
  const kind = kindOfRow(description, '', true);
  const isMemoByImpact =
    stored === 'memo' && !isCode(description) && isKnownType(description) && kind !== 'unknown';
  return stored === 'payment' || isMemoByImpact ? stored : kind;
}

/** Classes its debits again, and queues those that change. */
async function reviewRows(sql: Sql): Promise<void> {
  const types = await sql.query<{ kind: string; description: string }>(
    'SELECT DISTINCT kind, description FROM book_rows WHERE is_reviewed IS NULL AND amount < 0',
  );
  await sql.query(
    `WITH changed AS (
       UPDATE book_rows SET kind = given.kind FROM unnest($1::text[], $2::text[], $3::text[]) AS given (description, was, kind)
       WHERE is_reviewed IS NULL AND amount < 0 AND book_rows.description = given.description AND book_rows.kind = was
         AND was <> given.kind
       RETURNING transaction_id, at
     )
     INSERT INTO queue (subject, at, awaits) SELECT transaction_id, at, 'catch_up' FROM changed`,
    columnsOf(
      types,
      ({ description }) => description,
      ({ kind }) => kind,
      ({ kind, description }) => kindToday(kind, description),
    ),
  );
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
async function reviewLoads(sql: Sql): Promise<void> {
  const loads = await sql.query<StoredLoad>(
    `SELECT load_id AS "loadId", facts, seen.* FROM counted_loads JOIN statements ON id = statement_id, LATERAL (
       SELECT min(at) AS first, max(at) AS last, bool_and(description ~ '^T\\d{4}$' AND amount >= 0) AS "isUnsigned"
       FROM book_rows WHERE load_id = counted_loads.load_id
     ) AS seen WHERE warnings IS NULL ORDER BY load_id`,
  );
  for (const load of loads) {
    const { coverage, statesItsPeriod } = load.facts;
    const declared = coverage && !statesItsPeriod && spanOf(coverage);
    const { warnings, ...review } = declared ? coverToday(load, declared) : { warnings: [] };
    await sql.query('UPDATE loads SET warnings = $2, review = $3 WHERE id = $1', [
      load.loadId,
      JSON.stringify(warnings),
      review,
    ]);
    if (declared) await enqueueUnconfirmed(sql, declared);
  }
}

const QUEUE_JUDGED_OTHERWISE = `
  INSERT INTO queue (subject, at, awaits)
  SELECT id, decided_at, 'catch_up' FROM payments WHERE is_resolved
  UNION ALL
  SELECT subject, at, 'catch_up' FROM findings WHERE closed_at IS NULL AND (kind = 'payee_differs' OR (
    kind = 'unknown_debit' AND EXISTS (SELECT FROM book_rows WHERE transaction_id = subject AND payment_id IS NOT NULL)))`;

/** Release 1 stored rows, coverage and findings under rules that were too lenient, and did not keep the files. */
export class StatementReview1801000002000 extends OneWayMigration {
  async up(sql: Sql): Promise<void> {
    await sql.query('LOCK TABLE book_rows');
    await reviewLoads(sql);
    await reviewRows(sql);
    await sql.query(`
      ${QUEUE_JUDGED_OTHERWISE};
      ALTER TABLE book_rows DROP COLUMN is_reviewed;
      ALTER VIEW sightings RENAME TO observations;

      -- Release 1 kept no invoice, audience or intent for the journal. A hole has the decisions sent again.
      INSERT INTO holes (topic, messages)
      SELECT 'mandates', count(*) FROM payments WHERE decision = 'approved' AND intent IS NULL HAVING count(*) > 0
      ON CONFLICT (topic) DO UPDATE SET fill_id = excluded.fill_id, filled_through = 0;
      DROP INDEX payments_id_idx1;
    `);
  }
}
