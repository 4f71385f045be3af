import { Body, Controller, Inject, Param, Query } from '@nestjs/common';
import { actorOf, ROUTES, type BodyOf, type Caller, type Finding, type Page } from '#contracts';
import { Database, EventStore, type Sql } from '#eventing';
import { CallerOf, checkZone, inAccountingZone, Problem, readBound, Route, SETTINGS } from '#service';
import { findingStream } from '../matching/finding-events.js';
import type { ReconciliationSettings } from '../settings.js';
import { iso } from '../spans.js';
import { readGoLive } from '../store/progress.js';
import { listFindings, readFindings, type FindingQuery } from './finding-view.js';

function withInstants({ from, to, timeZone = 'UTC', ...query }: FindingQuery): FindingQuery {
  checkZone(timeZone);
  return {
    ...query,
    from: from && iso(readBound('from', from, timeZone)),
    to: to && iso(readBound('to', to, timeZone)),
  };
}

@Controller()
export class FindingsController {
  constructor(
    @Inject(SETTINGS) private readonly settings: ReconciliationSettings,
    private readonly database: Database,
    private readonly eventStore: EventStore,
  ) {}

  @Route(ROUTES.findings.list)
  async list(@Query() given: FindingQuery): Promise<Page<Finding>> {
    const query = withInstants(inAccountingZone(given, this.settings));
    return listFindings(this.database, query, await readGoLive(this.database, this.settings));
  }

  @Route(ROUTES.findings.read)
  read(@Param('id') id: string): Promise<Finding> {
    return this.find(this.database, id);
  }

  @Route(ROUTES.findings.explain)
  explain(
    @Param('id') id: string,
    @Body() { note }: BodyOf<typeof ROUTES.findings.explain>,
    @CallerOf() caller: Caller,
  ): Promise<Finding> {
    return this.database.transaction(async (tx) => {
      const stream = findingStream(id);
      await this.eventStore.lock(tx, [stream]);
      const { status, paymentId } = await this.find(tx, id);
      if (status === 'closed')
        throw Problem.conflict('This finding has closed by itself, and needs no explanation.');
      const data = { findingId: id, paymentId, note, by: actorOf(caller) };
      await this.eventStore.record(tx, [{ type: 'finding.explained', stream, data }]);
      return this.find(tx, id);
    });
  }

  private async find(sql: Sql, id: string): Promise<Finding> {
    return (await readFindings(sql, [id], await readGoLive(sql, this.settings)))[0] as Finding;
  }
}
