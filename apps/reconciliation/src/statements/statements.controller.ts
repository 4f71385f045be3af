import { Body, Controller, Inject, Param, Query, Req, Res } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import {
  actorOf,
  ROUTES,
  type BodyOf,
  type Caller,
  type Page,
  type QueryOf,
  type Statement,
  type StatementPreview,
} from '#contracts';
import { Database } from '#eventing';
import {
  CallerOf,
  inAccountingZone,
  Problem,
  readGivenPeriod,
  Route,
  SETTINGS,
  whenCallerLeaves,
  type PageQuery,
} from '#service';
import type { ReconciliationSettings } from '../settings.js';
import type { Declaration } from './coverage.js';
import { StatementsService } from './statements.service.js';
import { findStatement, listStatements } from './statement-view.js';

type ImportQuery = QueryOf<typeof ROUTES.statements.import>;

function declarationIn(query: ImportQuery): Declaration {
  const period = readGivenPeriod(query, Date.now());
  const isComplete = query.complete === 'true';
  if (isComplete && !period)
    throw Problem.invalidField(
      'complete',
      'needs from and to: the period of which the file holds all activity',
    );
  const { dateOrder, timeZone } = query;
  return { period: period && { from: period.from, to: period.to }, isComplete, dateOrder, timeZone };
}

@Controller()
export class StatementsController {
  constructor(
    @Inject(SETTINGS) private readonly settings: ReconciliationSettings,
    private readonly database: Database,
    private readonly statements: StatementsService,
  ) {}

  @Route(ROUTES.statements.import)
  async import(
    @Query() query: ImportQuery,
    @CallerOf() caller: Caller,
    @Req() request: FastifyRequest,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    const declaration = declarationIn(inAccountingZone(query, this.settings));
    const details = {
      name: query.name,
      declaration,
      mayReplace: query.replace === 'true',
      by: actorOf(caller),
      signal: whenCallerLeaves(reply),
    };
    const { statement, isNew } = await this.statements.import(request.raw, details);
    reply.code(isNew ? 201 : 200).send(statement);
  }

  @Route(ROUTES.statements.preview)
  preview(
    @Query() query: QueryOf<typeof ROUTES.statements.preview>,
    @Req() request: FastifyRequest,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<StatementPreview> {
    const declaration = declarationIn(inAccountingZone(query, this.settings));
    return this.statements.preview(request.raw, declaration, whenCallerLeaves(reply));
  }

  @Route(ROUTES.statements.list)
  list(@Query() query: PageQuery): Promise<Page<Statement>> {
    return listStatements(this.database, query);
  }

  @Route(ROUTES.statements.read)
  async read(@Param('id') id: string): Promise<Statement> {
    const statement = await findStatement(this.database, id);
    if (!statement) throw Problem.notFound('There is no statement with this id.');
    return statement;
  }

  @Route(ROUTES.statements.withdraw)
  withdraw(
    @Param('id') id: string,
    @Body() { reason }: BodyOf<typeof ROUTES.statements.withdraw>,
    @CallerOf() caller: Caller,
  ): Promise<Statement> {
    return this.statements.withdraw(id, reason, actorOf(caller));
  }
}
