import type { Statement } from '#contracts';
import type { Sql } from '#eventing';
import { instant, readItems } from '../store/lists.js';

export const STATEMENTS = `
  SELECT (facts - 'statementId' - 'statesItsPeriod') || jsonb_strip_nulls(jsonb_build_object(
    'id', id, 'name', name, 'problems', coalesce(problems, '[]'), 'importedAt', ${instant('imported_at')},
    'status', CASE WHEN withdrawal IS NOT NULL THEN 'withdrawn' WHEN load_id IS NULL THEN 'lost' ELSE 'imported' END,
    'withdrawal', withdrawal
  )) || CASE
    WHEN withdrawal IS NOT NULL THEN '{"coverage": null, "whyNoCoverage": "It was withdrawn."}'
    WHEN load_id IS NULL THEN '{"coverage": null, "whyNoCoverage": "A restore lost its rows. Import it again."}'
    ELSE '{}'::jsonb
  END AS item
  FROM statements LEFT JOIN statement_texts USING (id) LEFT JOIN counted_loads ON statement_id = id`;

export async function findStatement(sql: Sql, id: string): Promise<Statement | undefined> {
  return (await readItems<Statement>(sql, `${STATEMENTS} WHERE id = $1`, [id]))[0];
}
