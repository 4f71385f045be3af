import { Body, Controller, Param, Query, Req, Res } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import {
  INTERNAL_ROUTES,
  ROUTES,
  type AddressedRun,
  type AddressedRunResult,
  type BodyOf,
  type Caller,
  type NoteBody,
  type Page,
  type Payment,
  type FreedRun,
  type QueryOf,
  type Run,
} from '#contracts';
import { bytesOf, CallerOf, Problem, Route } from '#service';
import { FILE_FORMATS } from '#sheets';
import { runKeyHashOf } from '../decisions/idempotency.js';
import { AddressedRunsService } from './addressed-runs.service.js';
import { AnswersService } from './answers.service.js';
import { EndingService } from './ending.service.js';
import { IntakeService } from './intake.service.js';
import { resultRows } from './results.js';
import { RetryService } from './retry.service.js';
import { readRunBody } from './run-body.js';
import { RunQueryService } from './run-query.service.js';
import type { RunState } from './run-state.js';
import { checkView } from './run-view.js';
import { RunTurns } from './run-turns.js';

const CODE_OF = { ALLOW: 201, HOLD: 202, DENY: 403 };

/** The gateway has checked it, and encoded it for the way here. */
function keyIn({ headers: { 'idempotency-key': key } }: FastifyRequest): string | undefined {
  return typeof key === 'string' ? decodeURIComponent(key) : undefined;
}

@Controller()
export class RunsController {
  private readonly turns = new RunTurns();

  constructor(
    private readonly intake: IntakeService,
    private readonly addressed: AddressedRunsService,
    private readonly retries: RetryService,
    private readonly answers: AnswersService,
    private readonly endings: EndingService,
    private readonly runs: RunQueryService,
  ) {}

  @Route(ROUTES.runs.create)
  async create(
    @Query() { dryRun }: QueryOf<typeof ROUTES.runs.create>,
    @CallerOf() caller: Caller,
    @Req() request: FastifyRequest,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    const [key, body] = [dryRun === 'true' ? undefined : (keyIn(request) ?? ''), bytesOf(request)];
    if (key !== undefined && caller.role !== 'agent')
      throw Problem.forbidden(
        "Only its agent proposes payments under a mandate. Use the agent's key, or make a dry run.",
      );
    const result = await this.turns.take(caller, body.length, async () => {
      const { draft, bodyHash } = await readRunBody(body, key ?? '');
      const idempotency =
        key === undefined ? undefined : { keyHash: runKeyHashOf(caller, `new ${key}`), bodyHash };
      return this.intake.submit({ draft, caller, idempotency });
    });
    if (key === undefined) void reply.code(200).send(checkView(result.run));
    else await this.send(reply, result, caller);
  }

  @Route(INTERNAL_ROUTES.createAddressedRun)
  createAddressed(@CallerOf() caller: Caller, @Req() request: FastifyRequest): Promise<AddressedRunResult> {
    const body = bytesOf(request);
    return this.turns.take(caller, body.length, () =>
      this.addressed.submit(JSON.parse(body.toString()) as AddressedRun, caller),
    );
  }

  @Route(ROUTES.runs.retry)
  async retry(
    @Param('id') id: string,
    @CallerOf() caller: Caller,
    @Req() request: FastifyRequest,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    await this.send(
      reply,
      await this.turns.take(caller, 0, () => this.retries.retry(id, keyIn(request), caller)),
      caller,
    );
  }

  @Route(ROUTES.runs.list)
  list(@Query() query: QueryOf<typeof ROUTES.runs.list>, @CallerOf() caller: Caller): Promise<Page<Run>> {
    return this.runs.list(query, caller);
  }

  @Route(ROUTES.runs.get)
  get(
    @Param('id') id: string,
    @Query() { review }: QueryOf<typeof ROUTES.runs.get>,
    @CallerOf() caller: Caller,
  ): Promise<Run> {
    return this.runs.get(id, caller, review !== 'false');
  }

  @Route(ROUTES.runs.items)
  items(
    @Param('id') id: string,
    @Query() query: QueryOf<typeof ROUTES.runs.items>,
    @CallerOf() caller: Caller,
  ): Promise<Page<Payment>> {
    return this.runs.items(id, query, caller);
  }

  @Route(INTERNAL_ROUTES.runItemsFrom)
  itemsFrom(
    @Param('id') id: string,
    @Query() range: QueryOf<typeof INTERNAL_ROUTES.runItemsFrom>,
    @CallerOf() caller: Caller,
  ): Promise<Payment[]> {
    return this.runs.itemsFrom(id, range, caller);
  }

  @Route(ROUTES.runs.results)
  async results(
    @Param('id') id: string,
    @Query() { format = 'csv' }: QueryOf<typeof ROUTES.runs.results>,
    @CallerOf() caller: Caller,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    const { status, byStatus } = await this.runs.get(id, caller, false);
    if (status === 'denied' && Object.keys(byStatus).length === 0)
      throw Problem.conflict(
        'The run was denied as a whole, so its items have no results. Read the run for the cause.',
      );
    const { type, write } = FILE_FORMATS[format];
    await reply
      .type(type)
      .header('content-disposition', `attachment; filename="${id}.${format}"`)
      .send(write([{ name: 'Results', rows: resultRows(this.runs.allItems(id)) }]));
  }

  @Route(ROUTES.runs.strike)
  async strike(
    @Param('id') id: string,
    @Body() body: BodyOf<typeof ROUTES.runs.strike>,
    @CallerOf() caller: Caller,
  ): Promise<Run> {
    await this.answers.strike(id, body, caller);
    return this.runs.get(id, caller);
  }

  @Route(INTERNAL_ROUTES.approveRun)
  async approve(
    @Param('id') id: string,
    @Body() body: BodyOf<typeof INTERNAL_ROUTES.approveRun>,
    @CallerOf() caller: Caller,
  ): Promise<Run> {
    await this.answers.approve(id, body, caller);
    return this.runs.get(id, caller, false);
  }

  @Route(ROUTES.runs.reject)
  async reject(
    @Param('id') id: string,
    @Body() { note }: NoteBody,
    @CallerOf() caller: Caller,
  ): Promise<Run> {
    await this.answers.reject(id, note, caller);
    return this.runs.get(id, caller, false);
  }

  /** The gateway confirms the stop, and then asks for `free`. */
  @Route(ROUTES.runs.stop)
  async stop(
    @Param('id') id: string,
    @Body() { note }: NoteBody,
    @CallerOf() caller: Caller,
  ): Promise<{ id: string }> {
    await this.answers.stop(id, note, caller);
    return { id };
  }

  @Route(INTERNAL_ROUTES.freeRun)
  async free(@Param('id') id: string, @CallerOf() caller: Caller): Promise<FreedRun> {
    await this.runs.get(id, caller, false);
    await this.endings.freeAll(id);
    return { run: await this.runs.get(id, caller, false), freed: await this.endings.sumStopped(id) };
  }

  private async send(
    reply: FastifyReply,
    { run, replayed }: { run: RunState; replayed: boolean },
    caller: Caller,
  ): Promise<void> {
    const view = await this.runs.get(run.runId, caller);
    if (replayed) reply.header('idempotent-replayed', 'true');
    void reply.code(CODE_OF[view.verdict ?? 'HOLD']).send(view);
  }
}
