import { Body, Controller, Query } from '@nestjs/common';
import { actorOf, ROUTES, type BodyOf, type Caller, type Page, type RowType } from '#contracts';
import { Database, EventStore, readValues, type Sql } from '#eventing';
import { CallerOf, Paging, Problem, Route, type PageQuery } from '#service';
import { isKnownType } from '#statements';
import { MatchingWorker } from '../matching/matching.worker.js';

const SETTLE_MS = 3_000;
const STREAM = 'type-classes';
const HAS_CODE = /\bT\d{4}\b/;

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

async function findType(sql: Sql, name: string): Promise<RowType | undefined> {
  return name.includes('\0') ? undefined : (await readValues<RowType>(sql, typesWhere('='), [name]))[0];
}

@Controller()
export class TypesController {
  constructor(
    private readonly database: Database,
    private readonly eventStore: EventStore,
    private readonly matching: MatchingWorker,
  ) {}

  @Route(ROUTES.types.list)
  async list(@Query() query: PageQuery): Promise<Page<RowType>> {
    const paging = new Paging(query, /^[^\0]+$/);
    const text = `${typesWhere('>')} LIMIT $2`;
    const items = await readValues<RowType>(this.database, text, [paging.after ?? '', paging.rowsToRead]);
    return paging.page(items, ({ name }) => name);
  }

  @Route(ROUTES.types.class)
  async class(
    @Body() { name, kind, note }: BodyOf<typeof ROUTES.types.class>,
    @CallerOf() caller: Caller,
  ): Promise<RowType> {
    if (HAS_CODE.test(name) || isKnownType(name))
      throw Problem.conflict(
        "This is one of PayPal's codes, or a name that Outlay knows. Explain each of its findings instead.",
      );
    const classed = await this.database.transaction(async (tx) => {
      await this.eventStore.lock(tx, [STREAM]);
      if (!(await findType(tx, name)))
        throw Problem.notFound(
          'No imported debit has this unknown type. Give the name exactly as the list of types has it.',
        );
      const data = { name, kind, note, by: actorOf(caller) };
      await this.eventStore.record(tx, [{ type: 'statement.type-classed', stream: STREAM, data }]);
      return (await findType(tx, name)) as RowType;
    });
    await this.matching.settle(SETTLE_MS);
    return classed;
  }
}
