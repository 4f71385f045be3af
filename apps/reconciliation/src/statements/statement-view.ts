import type { Page, RowType, Statement } from '#contracts';
import { readValues, type Sql } from '#eventing';
import { Paging, type PageQuery } from '#service';
import { instant, itemsWithIds, newestFirst } from '../store/lists.js';

const UNCHECKED_ZONE =
  'Release 1 imported it, and did not check its time zone against the declared one. Import the file again.';

const STATEMENTS = `
  SELECT (facts - 'statementId' - 'statesItsPeriod') || coalesce(review, '{}') || jsonb_strip_nulls(jsonb_build_object(
    'id', id, 'name', name, 'problems', coalesce(problems, '[]'), 'importedAt', ${instant('imported_at')},
    'status', CASE WHEN withdrawal IS NOT NULL THEN 'withdrawn' WHEN load_id IS NULL THEN 'lost' ELSE 'imported' END,
    'withdrawal', withdrawal, 'paidOut', paid_out,
    'warnings', coalesce(warnings, '[]') || CASE WHEN review -> 'coverage' = facts -> 'coverage' THEN '["${UNCHECKED_ZONE}"]' ELSE '[]'::jsonb END
  )) || CASE
    WHEN withdrawal IS NOT NULL THEN '{"coverage": null, "whyNoCoverage": "It was withdrawn."}'
    WHEN load_id IS NULL THEN '{"coverage": null, "whyNoCoverage": "A restore lost its rows. Import it again."}'
    ELSE '{}'::jsonb
  END AS item
  FROM statements LEFT JOIN statement_texts USING (id) LEFT JOIN counted_loads ON statement_id = id`;

export async function findStatement(sql: Sql, id: string): Promise<Statement | undefined> {
  return (await readValues<Statement>(sql, `${STATEMENTS} WHERE id = $1`, [id]))[0];
}

export async function listStatements(sql: Sql, query: PageQuery): Promise<Page<Statement>> {
  const { items, next } = await newestFirst(sql, { rows: 'statements', time: 'imported_at' }, query);
  return { items: await itemsWithIds(sql, STATEMENTS, items), next };
}

/** The unknown names of statements' debits, and those that were classed. `$1` is a name, compared by `operator`. */
const typesWhere = (operator: '=' | '>'): string => `
  SELECT json_strip_nulls(json_build_object('name', name, 'kind', coalesce(kind, 'unknown'), 'debits', coalesce(debits, 0),
    'withCounterparty', coalesce(named, 0), 'classed', classed)) AS item
  FROM type_classes FULL JOIN (
    SELECT description AS name, count(DISTINCT transaction_id) AS debits,
      count(DISTINCT transaction_id) FILTER (WHERE accounts <> '' OR name IS NOT NULL) AS named
    FROM book_rows WHERE kind = 'unknown' AND amount < 0 AND load_id IN (SELECT load_id FROM counted_loads)
    GROUP BY description
  ) AS seen USING (name)
  WHERE name ${operator} $1 ORDER BY name`;

export async function findType(sql: Sql, name: string): Promise<RowType | undefined> {
  return name.includes('\0') ? undefined : (await readValues<RowType>(sql, typesWhere('='), [name]))[0];
}

export async function listTypes(sql: Sql, query: PageQuery): Promise<Page<RowType>> {
  const paging = new Paging(query, /^[^\0]+$/);
  const bounds = [paging.after ?? '', paging.rowsToRead];
  return paging.page(
    await readValues<RowType>(sql, `${typesWhere('>')} LIMIT $2`, bounds),
    ({ name }) => name,
  );
}
