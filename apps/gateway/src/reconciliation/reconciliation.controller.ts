import { setTimeout as sleep } from 'node:timers/promises';
import { Body, Controller, Req, Res } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import {
  INTERNAL_ROUTES,
  RECONCILIATION_LIMITS,
  ROUTES,
  SLOW,
  STATEMENT_TOO_LARGE,
  type BodyOf,
  type Caller,
  type PeriodClose,
  type SyncResult,
} from '#contracts';
import { causeOf } from '#eventing';
import { CallerOf, Problem, Route, whenCallerLeaves } from '#service';
import { UpstreamsService } from '../upstreams/upstreams.service.js';
import { WebhookRecoveryService } from './webhook-recovery.service.js';

const RECOVERY_WAIT_MS = 10_000;

@Controller()
export class ReconciliationController {
  constructor(
    private readonly upstreams: UpstreamsService,
    private readonly recovery: WebhookRecoveryService,
  ) {}

  @Route(ROUTES.reconciliation.sync)
  async sync(@Req() { url: path, caller }: FastifyRequest): Promise<SyncResult> {
    const recovery = await this.recoverWebhooks();
    const call = { method: 'POST', path, caller, repeatable: true, ...SLOW } as const;
    const search = await this.upstreams.call<SyncResult>('reconciliation', call);
    return { ...search, ...recovery, problems: [...search.problems, ...recovery.problems] };
  }

  @Route(ROUTES.closes.close)
  async close(
    @Body() period: BodyOf<typeof ROUTES.closes.close>,
    @CallerOf() caller: Caller,
  ): Promise<PeriodClose> {
    const checkpoint = await this.upstreams.text('ledger', {
      method: 'GET',
      path: `${ROUTES.ledger.checkpoint.path}?cosigned=true`,
      caller,
    });
    const body = { ...period, checkpoint };
    return this.upstreams.ask('reconciliation', INTERNAL_ROUTES.close, { caller, body });
  }

  @Route(ROUTES.statements.import)
  import(@Req() request: FastifyRequest, @Res() reply: FastifyReply): Promise<void> {
    return this.forwardFile(request, reply);
  }

  @Route(ROUTES.statements.preview)
  preview(@Req() request: FastifyRequest, @Res() reply: FastifyReply): Promise<void> {
    return this.forwardFile(request, reply);
  }

  private async forwardFile(request: FastifyRequest, reply: FastifyReply): Promise<void> {
    const { 'content-length': length, 'content-type': type = '' } = request.headers;
    if (Number(length) > RECONCILIATION_LIMITS.statementBytes) throw Problem.tooLarge(STATEMENT_TOO_LARGE);
    if (type.startsWith('multipart/'))
      throw Problem.invalidField(
        'body',
        "is a form; send the file's bytes, as curl --data-binary @FILE does",
      );
    await this.upstreams.forwardStream('reconciliation', request, reply, { signal: whenCallerLeaves(reply) });
  }

  /** Search does not depend on it, so it neither fails the sync nor holds it up for long. */
  private recoverWebhooks(): Promise<Pick<SyncResult, 'webhooksResent' | 'problems'>> {
    const unfinished = (problem: string): { webhooksResent: number; problems: string[] } => ({
      webhooksResent: 0,
      problems: [problem],
    });
    return Promise.race([
      this.recovery.recover().then(
        (webhooksResent) => ({ webhooksResent, problems: [] }),
        (error: unknown) => unfinished(`Missed webhooks could not be looked for: ${causeOf(error)}`),
      ),
      sleep(RECOVERY_WAIT_MS, unfinished('The search for missed webhooks is still running.'), { ref: false }),
    ]);
  }
}
