import { Body, Controller, Query } from '@nestjs/common';
import { actorOf, ROUTES, type BodyOf, type Caller, type Page, type RowType } from '#contracts';
import { Database, EventStore } from '#eventing';
import { CallerOf, Problem, Route, type PageQuery } from '#service';
import { isKnownType } from '#statements';
import { MatchingWorker } from '../matching/matching.worker.js';
import { findType, listTypes } from './statement-view.js';

const SETTLE_MS = 3_000;
const STREAM = 'type-classes';
const HAS_CODE = /\bT\d{4}\b/;

@Controller()
export class TypesController {
  constructor(
    private readonly database: Database,
    private readonly eventStore: EventStore,
    private readonly matching: MatchingWorker,
  ) {}

  @Route(ROUTES.types.list)
  list(@Query() query: PageQuery): Promise<Page<RowType>> {
    return listTypes(this.database, query);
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
