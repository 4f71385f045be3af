import { Controller, Get, HttpCode, Param, Post, Query } from '@nestjs/common';
import { actorOf, type Caller, type Finding, type Page } from '#contracts';
import { Database, Journal, type Sql } from '#eventing';
import { CallerOf, JsonBody, Problem, type PageQuery } from '#service';
import { findingStream } from '../matching/round.js';
import { newestFirst, readItems } from '../store/lists.js';
import { FINDINGS } from './finding-view.js';

async function readFinding(sql: Sql, id: string): Promise<Finding> {
  const [finding] = await readItems<Finding>(sql, `${FINDINGS} WHERE id = $1`, [id]);
  if (!finding) throw Problem.notFound('There is no finding with this id.');
  return finding;
}

@Controller('v1/reconciliation/findings')
export class FindingsController {
  constructor(
    private readonly database: Database,
    private readonly journal: Journal,
  ) {}

  @Get()
  list(
    @Query() { status, kind, ...page }: PageQuery & { status?: string; kind?: string },
  ): Promise<Page<Finding>> {
    return newestFirst<Finding>(
      this.database,
      {
        select: FINDINGS,
        timeColumn: 'opened_at',
        idColumn: 'id',
        timeOf: (item) => item.openedAt,
        filters: { status, kind },
      },
      page,
    );
  }

  @Get(':id')
  read(@Param('id') id: string): Promise<Finding> {
    return readFinding(this.database, id);
  }

  /** A later note takes the place of an earlier one here; the ledger keeps both. */
  @Post(':id/explain')
  @HttpCode(200)
  explain(
    @Param('id') id: string,
    @JsonBody() { note }: { note: string },
    @CallerOf() caller: Caller,
  ): Promise<Finding> {
    return this.database.transaction(async (tx) => {
      const stream = findingStream(id);
      await this.journal.lock(tx, [stream]);
      const { status, paymentId } = await readFinding(tx, id);
      if (status === 'closed')
        throw Problem.conflict('This finding has closed by itself, and needs no explanation.');
      const data = { findingId: id, paymentId, note, by: actorOf(caller) };
      await this.journal.record(tx, [{ type: 'outlay.finding.explained.v1', stream, data }]);
      return readFinding(tx, id);
    });
  }
}
