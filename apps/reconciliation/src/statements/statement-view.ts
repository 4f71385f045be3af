import type { Statement } from '#contracts';
import { readValues, type Sql } from '#eventing';
import { instant } from '../store/lists.js';

const UNCHECKED_ZONE =
  'Release 1 imported it, and did not check its time zone against the declared one. Import the file again.';

export const STATEMENTS = `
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
