import { Controller, Post, Req } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import type { Caller, InlineResult, InlineSession, Submission, SubmissionResult } from '#contracts';
import { bytesOf, CallerOf, JsonBody } from '#service';
import { Decider } from './decider.js';
import { InlineChecks } from './inline-checks.js';

@Controller('internal')
export class DecisionsController {
  constructor(
    private readonly decider: Decider,
    private readonly inlineChecks: InlineChecks,
  ) {}

  /** The gateway has checked each proposal, and wrote this JSON itself. */
  @Post('decisions')
  decide(@Req() request: FastifyRequest): Promise<SubmissionResult[]> {
    return this.decider.decide(JSON.parse(bytesOf(request).toString()) as Submission[]);
  }

  @Post('inline-checks')
  checkInline(@JsonBody() session: InlineSession, @CallerOf() caller: Caller): Promise<InlineResult> {
    return this.inlineChecks.run(session, caller);
  }
}
