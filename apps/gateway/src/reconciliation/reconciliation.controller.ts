import { setTimeout as sleep } from 'node:timers/promises';
import { Controller, Query, Req, Res } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { ReconciliationReport, REPORT_FORMATS, REPORT_VIEWS, SyncResult } from '#contracts';
import { causeOf } from '#eventing';
import { ChoiceField } from '../http/fields.js';
import { READERS, Route } from '../http/route.js';
import { Upstreams } from '../http/upstreams.js';
import { FINANCE, PeriodDto, SLOW } from './common.js';
import { WebhookRecovery } from './webhook-recovery.js';

class ReportQueryDto extends PeriodDto {
  @ChoiceField(REPORT_FORMATS, { optional: true })
  format?: string;

  @ChoiceField(REPORT_VIEWS, {
    optional: true,
    description: '`summary` cuts each list of the JSON to 100 items.',
  })
  view?: string;
}

const RECOVERY_WAIT_MS = 10_000;

@Controller()
export class ReconciliationController {
  constructor(
    private readonly upstreams: Upstreams,
    private readonly recovery: WebhookRecovery,
  ) {}

  @Route({
    method: 'GET',
    path: '/v1/reconciliation',
    roles: READERS,
    summary: 'Did any money leave the account without a decision?',
    description:
      'This month up to now by default. The header `Outlay-Verdict` repeats the verdict in every format.',
    replies: {
      200: {
        'application/json': ReconciliationReport,
        'text/csv': null,
        'application/vnd.openxmlformats-officedocument.spreadsheetml.sheet': null,
      },
    },
  })
  report(
    @Query() _query: ReportQueryDto,
    @Req() request: FastifyRequest,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    return this.upstreams.forward('reconciliation', request, reply, SLOW);
  }

  @Route({
    method: 'POST',
    path: '/v1/reconciliation/sync',
    roles: FINANCE,
    summary: "Read PayPal's Transaction Search now, and ask for missed webhooks",
    description:
      'With `from` and `to` it reads that period, again if need be. It answers once findings are up to date.',
    replies: { 200: SyncResult },
  })
  async sync(@Query() _query: PeriodDto, @Req() { url: path, caller }: FastifyRequest): Promise<SyncResult> {
    const recovery = await this.recoverWebhooks();
    const call = { method: 'POST', path, caller, repeatable: true, ...SLOW } as const;
    const search = await this.upstreams.call<SyncResult>('reconciliation', call);
    return { ...search, ...recovery, problems: [...search.problems, ...recovery.problems] };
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
