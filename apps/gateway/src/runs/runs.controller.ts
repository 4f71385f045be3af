import { Body, Controller, Param, Query, Req, Res } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import {
  LIMITS,
  ROUTES,
  SLOW,
  type BodyOf,
  type Caller,
  type NoteBody,
  type QueryOf,
  type Run,
  type RunTakeBack,
  type StopReport,
} from '#contracts';
import { CallerOf, Problem, Route } from '#service';
import { readIdempotencyKey } from '../payments/read-proposal.js';
import { UpstreamsService } from '../upstreams/upstreams.service.js';
import { RunsService } from './runs.service.js';

@Controller()
export class RunsController {
  constructor(
    private readonly upstreams: UpstreamsService,
    private readonly runs: RunsService,
  ) {}

  @Route(ROUTES.runs.create)
  create(
    @Query() { dryRun }: QueryOf<typeof ROUTES.runs.create>,
    @Req() request: FastifyRequest,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    const { 'content-length': length, 'idempotency-key': key } = request.headers;
    if (Number(length) > LIMITS.runBytes)
      throw Problem.tooLarge(
        `The body is larger than ${LIMITS.runBytes} bytes. Divide the items among several runs.`,
      );
    const idempotencyKey = dryRun === 'true' ? undefined : readIdempotencyKey(key, 'run');
    return this.upstreams.forwardStream('mandate-policy', request, reply, { idempotencyKey });
  }

  @Route(ROUTES.runs.retry)
  retry(@Req() request: FastifyRequest, @Res() reply: FastifyReply): Promise<void> {
    const key = request.headers['idempotency-key'];
    const idempotencyKey = key === undefined ? undefined : readIdempotencyKey(key, 'retry');
    return this.upstreams.forward('mandate-policy', request, reply, { idempotencyKey, ...SLOW });
  }

  @Route(ROUTES.runs.get)
  get(
    @Param('id') id: string,
    @Query() query: QueryOf<typeof ROUTES.runs.get>,
    @CallerOf() caller: Caller,
  ): Promise<Run> {
    return this.runs.get(id, query, caller);
  }

  @Route(ROUTES.runs.approve)
  approve(
    @Param('id') id: string,
    @Body() body: BodyOf<typeof ROUTES.runs.approve>,
    @CallerOf() caller: Caller,
  ): Promise<Run> {
    return this.runs.approve(id, body, caller);
  }

  @Route(ROUTES.runs.stop)
  stop(
    @Param('id') id: string,
    @Body() body: NoteBody,
    @CallerOf() caller: Caller,
  ): Promise<Run & StopReport> {
    return this.runs.stop(id, body, caller);
  }

  @Route(ROUTES.runs.takeBack)
  takeBack(
    @Param('id') id: string,
    @Body() body: NoteBody,
    @CallerOf() caller: Caller,
  ): Promise<RunTakeBack> {
    return this.runs.takeBack(id, body, caller);
  }
}
