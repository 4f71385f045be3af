import { Body, Controller, Req } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import {
  INTERNAL_ROUTES,
  type Caller,
  type InlineResult,
  type InlineSession,
  type Submission,
  type SubmissionResult,
} from '#contracts';
import { bytesOf, CallerOf, Route } from '#service';
import { DecisionsService } from './decisions.service.js';
import { InlineChecksService } from './inline-checks.service.js';

@Controller()
export class DecisionsController {
  constructor(
    private readonly decisions: DecisionsService,
    private readonly inlineChecks: InlineChecksService,
  ) {}

  /** The gateway has checked each proposal, and wrote this JSON itself. */
  @Route(INTERNAL_ROUTES.decide)
  decide(@Req() request: FastifyRequest): Promise<SubmissionResult[]> {
    return this.decisions.decide(JSON.parse(bytesOf(request).toString()) as Submission[]);
  }

  @Route(INTERNAL_ROUTES.checkInline)
  checkInline(@Body() session: InlineSession, @CallerOf() caller: Caller): Promise<InlineResult> {
    return this.inlineChecks.run(session, caller);
  }
}
