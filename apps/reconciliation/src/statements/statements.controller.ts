import { Controller, Get, HttpCode, Param, Post, Query, Req, Res } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { actorOf, type Caller, type Page, type Statement } from '#contracts';
import { Database } from '#eventing';
import { CallerOf, JsonBody, Problem, type PageQuery } from '#service';
import type { DateOrder } from '#statements';
import { readGivenPeriod, type PeriodQuery } from '../periods.js';
import { newestFirst } from '../store/lists.js';
import type { Declaration } from './coverage.js';
import { Importer } from './importer.js';
import { findStatement, STATEMENTS } from './statement-view.js';

interface ImportQuery extends PeriodQuery {
  readonly complete?: 'true' | 'false';
  readonly dateOrder?: DateOrder;
  readonly name?: string;
}

function declarationIn(query: ImportQuery): Declaration {
  const period = readGivenPeriod(query, Date.now());
  const isComplete = query.complete === 'true';
  if (isComplete && !period)
    throw Problem.invalid([
      { field: 'complete', message: 'needs from and to: the period of which the file holds all activity' },
    ]);
  const { dateOrder, timeZone } = query;
  return { period: period && { from: period.from, to: period.to }, isComplete, dateOrder, timeZone };
}

@Controller('v1/statements')
export class StatementsController {
  constructor(
    private readonly database: Database,
    private readonly importer: Importer,
  ) {}

  @Post()
  async import(
    @Query() query: ImportQuery,
    @CallerOf() caller: Caller,
    @Req() request: FastifyRequest,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    const details = { name: query.name, declaration: declarationIn(query), by: actorOf(caller) };
    const { statement, isNew } = await this.importer.import(request.raw, details);
    reply.code(isNew ? 201 : 200).send(statement);
  }

  @Get()
  list(@Query() query: PageQuery): Promise<Page<Statement>> {
    const listing = { select: STATEMENTS, timeColumn: 'imported_at', idColumn: 'id' };
    return newestFirst<Statement>(this.database, { ...listing, timeOf: (item) => item.importedAt }, query);
  }

  @Get(':id')
  async read(@Param('id') id: string): Promise<Statement> {
    const statement = await findStatement(this.database, id);
    if (!statement) throw Problem.notFound('There is no statement with this id.');
    return statement;
  }

  @Post(':id/withdraw')
  @HttpCode(200)
  withdraw(
    @Param('id') id: string,
    @JsonBody() { reason }: { reason: string },
    @CallerOf() caller: Caller,
  ): Promise<Statement> {
    return this.importer.withdraw(id, reason, actorOf(caller));
  }
}
