import { Controller, Header, Param, Query, Req, Res } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { z } from 'zod';
import {
  Mandate,
  MANDATE_STATUSES,
  MandatePage,
  OpenedTask,
  SignedTerms,
  StoppedMandate,
  TaskRequest,
  Terms,
  type Caller,
} from '#contracts';
import { CallerOf, JsonBody } from '#service';
import { ChoiceField, InstantField, PageQueryDto, ReasonDto, TextField } from '../http/fields.js';
import { ADMIN, EVERYONE, Route } from '../http/route.js';
import { Upstreams } from '../http/upstreams.js';
import { Tasks } from './tasks.js';

class MandateQueryDto extends PageQueryDto {
  @TextField({ optional: true })
  agent?: string;

  @TextField({ optional: true, description: "A task's name or id." })
  task?: string;

  @ChoiceField(MANDATE_STATUSES, { optional: true })
  status?: string;

  @ChoiceField(['root', 'task'], { optional: true })
  kind?: string;

  @TextField({ optional: true, description: 'A root mandate with its amendments and all their tasks.' })
  rootId?: string;

  @TextField({ optional: true })
  parentId?: string;

  @InstantField({ optional: true, description: 'Created at or after.' })
  from?: string;

  @InstantField({ optional: true, description: 'Created at or before.' })
  to?: string;
}

const STOP = { method: 'POST', roles: ADMIN, body: ReasonDto, replies: { 200: StoppedMandate } } as const;

@Controller()
export class MandatesController {
  constructor(
    private readonly upstreams: Upstreams,
    private readonly tasks: Tasks,
  ) {}

  @Route({
    method: 'POST',
    path: '/v1/mandates',
    roles: ADMIN,
    summary: 'Register a mandate',
    description:
      'Terms that were registered before answer 200 with that mandate as it stands: nothing is refilled or revived.',
    body: z.union([Terms, SignedTerms]),
    replies: { 200: Mandate, 201: Mandate },
  })
  register(@Req() request: FastifyRequest, @Res() reply: FastifyReply): Promise<void> {
    return this.upstreams.forward('mandate-policy', request, reply, { repeatable: true });
  }

  @Route({
    method: 'GET',
    path: '/v1/mandates',
    roles: EVERYONE,
    summary: 'List mandates and tasks, newest first',
    replies: { 200: MandatePage },
  })
  list(
    @Query() _query: MandateQueryDto,
    @Req() request: FastifyRequest,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    return this.upstreams.forward('mandate-policy', request, reply);
  }

  @Route({
    method: 'GET',
    path: '/v1/mandates/:id',
    roles: EVERYONE,
    summary: 'Read a mandate and its budget',
    replies: { 200: Mandate },
  })
  get(@Req() request: FastifyRequest, @Res() reply: FastifyReply): Promise<void> {
    return this.upstreams.forward('mandate-policy', request, reply);
  }

  @Route({
    method: 'POST',
    path: '/v1/mandates/:id/tasks',
    roles: ['agent', 'admin'],
    summary: 'Open a task with narrower terms and a key of its own',
    body: TaskRequest,
    replies: { 201: OpenedTask },
  })
  @Header('cache-control', 'no-store')
  openTask(
    @Param('id') id: string,
    @JsonBody() body: unknown,
    @CallerOf() caller: Caller,
  ): Promise<OpenedTask> {
    return this.tasks.open(id, body, caller);
  }

  @Route({ ...STOP, path: '/v1/mandates/:id/revoke', summary: 'Revoke a mandate and its tasks, for good' })
  revoke(
    @JsonBody() _body: ReasonDto,
    @Req() request: FastifyRequest,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    return this.upstreams.forward('mandate-policy', request, reply);
  }

  @Route({ ...STOP, path: '/v1/mandates/:id/pause', summary: 'Pause a mandate and its tasks' })
  pause(
    @JsonBody() _body: ReasonDto,
    @Req() request: FastifyRequest,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    return this.upstreams.forward('mandate-policy', request, reply);
  }

  @Route({ ...STOP, path: '/v1/mandates/:id/resume', summary: 'Resume a paused mandate' })
  resume(
    @JsonBody() _body: ReasonDto,
    @Req() request: FastifyRequest,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    return this.upstreams.forward('mandate-policy', request, reply);
  }
}
