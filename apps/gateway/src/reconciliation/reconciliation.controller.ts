import { setTimeout as sleep } from 'node:timers/promises';
import { Controller, Req } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import { ROUTES, SLOW, type SyncResult } from '#contracts';
import { causeOf } from '#eventing';
import { Route } from '#service';
import { UpstreamsService } from '../upstreams/upstreams.service.js';
import { WebhookRecoveryWorker } from './webhook-recovery.worker.js';

const RECOVERY_WAIT_MS = 10_000;

@Controller()
export class ReconciliationController {
  constructor(
    private readonly upstreams: UpstreamsService,
    private readonly recovery: WebhookRecoveryWorker,
  ) {}

  @Route(ROUTES.reconciliation.sync)
  async sync(@Req() { url: path, caller }: FastifyRequest): Promise<SyncResult> {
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
