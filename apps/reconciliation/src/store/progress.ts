import type { Coverage, EventData } from '#contracts';
import type { Sql } from '#eventing';
import type { BalanceEnds } from '#statements';
import type { ReconciliationSettings } from '../settings.js';
import { spanOf, type Span } from '../spans.js';

export interface Covered extends Span, Omit<Coverage, 'from' | 'to'> {
  readonly statesItsPeriod?: boolean;
  readonly warnings?: readonly string[];
  readonly balances?: readonly BalanceEnds[] | null;
  /** Of a file whose rows were checked against its balances. */
  readonly checkedLoadId?: string | null;
}

export async function searchedSpans(sql: Sql, locking: '' | 'FOR UPDATE' = ''): Promise<Span[]> {
  const [row] = await sql.query<{ searched: Span[] }>(`SELECT searched FROM progress ${locking}`);
  return row?.searched ?? [];
}

/** Every period that some source covers. Webhooks cover none: they cannot show that nothing is missing. */
export async function readCoverage(sql: Sql): Promise<Covered[]> {
  const searched = await searchedSpans(sql);
  const statements = await sql.query<{
    facts: EventData<'statement.imported'>;
    warnings: string[];
    balances: BalanceEnds[] | null;
    checkedLoadId: string | null;
  }>(
    `SELECT facts || coalesce(review, '{}') AS facts, coalesce(warnings, '[]') AS warnings, balances,
       CASE WHEN shows_balances THEN load_id END AS "checkedLoadId"
     FROM statements JOIN counted_loads ON statement_id = id ORDER BY load_id`,
  );
  return [
    ...searched.map((span): Covered => ({ ...span, source: 'search' })),
    ...statements.flatMap(
      ({ facts: { coverage, statementId, by, statesItsPeriod }, ...checks }): Covered[] => {
        const facts = { statementId, declaredBy: by.name, statesItsPeriod };
        return coverage ? [{ ...spanOf(coverage), source: 'statement', ...facts, ...checks }] : [];
      },
    ),
  ];
}

export async function readGoLive(sql: Sql, { goLive }: ReconciliationSettings): Promise<number> {
  if (goLive) return goLive.getTime();
  const [row] = await sql.query<{ installed_at: Date }>('SELECT installed_at FROM progress');
  return row?.installed_at.getTime() ?? 0;
}
