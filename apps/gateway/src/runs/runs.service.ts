import { Injectable } from '@nestjs/common';
import pLimit from 'p-limit';
import { API } from '#api';
import {
  INTERNAL_ROUTES,
  LIMITS,
  SLOW,
  type BodyOf,
  type Caller,
  type FreedRun,
  type NoteBody,
  type Payment,
  type QueryOf,
  type ROUTES,
  type Run,
  type RunTakeBack,
  type StopReport,
} from '#contracts';
import { Problem } from '#service';
import { BalanceService } from '../balance/balance.service.js';
import { ResolutionsService } from '../payments/resolutions.service.js';
import { ConfirmationService } from '../stops/confirmation.service.js';
import { withFreed } from '../stops/stop-report.js';
import { UpstreamsService } from '../upstreams/upstreams.service.js';

/** PayPal takes back one payout a call. */
const TAKEN_BACK_AT_ONCE = 8;

@Injectable()
export class RunsService {
  constructor(
    private readonly upstreams: UpstreamsService,
    private readonly balance: BalanceService,
    private readonly confirmations: ConfirmationService,
    private readonly resolutions: ResolutionsService,
  ) {}

  /** Only people get a review, so only they see the balance. */
  async get(id: string, query: QueryOf<typeof ROUTES.runs.get>, caller: Caller): Promise<Run> {
    const run = await this.upstreams.askPolicy(API.runs.get({ id, query }), { caller });
    return run.review ? { ...run, review: { balance: await this.balance.coverOf(run), ...run.review } } : run;
  }

  async approve(id: string, body: BodyOf<typeof ROUTES.runs.approve>, caller: Caller): Promise<Run> {
    const cover = await this.balance.coverOf(await this.get(id, { review: 'false' }, caller));
    const run = await this.upstreams.ask<Run>('mandate-policy', INTERNAL_ROUTES.approveRun, {
      parameters: { id },
      caller,
      body: { ...body, cover },
    });
    return cover.isCovered ? run : { ...run, statusMessage: `${run.statusMessage} ${cover.message}` };
  }

  /** The executor learns of the stop before the items that it never heard of are freed, which can take a while. */
  async stop(id: string, body: NoteBody, caller: Caller): Promise<Run & StopReport> {
    const { upstreams } = this;
    await upstreams.askPolicy(API.runs.stop({ id, body }), { caller, repeatable: true });
    const report = await this.confirmations.confirm({ cause: 'run_stop', id }, {});
    const call = { parameters: { id }, caller, repeatable: true };
    const { run, freed } = await upstreams.ask<FreedRun>('mandate-policy', INTERNAL_ROUTES.freeRun, call);
    return { ...run, ...withFreed(report, freed) };
  }

  async takeBack(id: string, body: NoteBody, caller: Caller): Promise<RunTakeBack> {
    const deadline = performance.now() + SLOW.timeoutMs / 2;
    const result: Omit<RunTakeBack, 'message'> = { count: 0, failures: [], remainingCount: 0 };
    await pLimit(TAKEN_BACK_AT_ONCE).map(await this.readUnclaimed(id, caller), async ({ id, line = 0 }) => {
      if (performance.now() > deadline) return void result.remainingCount++;
      try {
        await this.resolutions.cancel(id, body, caller);
        result.count++;
      } catch (error) {
        if (!(error instanceof Problem)) throw error;
        result.failures.push({ id, line, message: error.message });
      }
    });
    const { count, failures, remainingCount } = result;
    const message = [
      `PayPal was asked to give back ${count} unclaimed ${count === 1 ? 'payout' : 'payouts'}.`,
      ...(failures.length > 0 ? [`${failures.length} could not be taken back.`] : []),
      ...(remainingCount > 0 ? [`There was no time for ${remainingCount} more, so send this again.`] : []),
    ].join(' ');
    return { message, ...result, failures: failures.sort((a, b) => a.line - b.line) };
  }

  private async readUnclaimed(id: string, caller: Caller): Promise<Pick<Payment, 'id' | 'line'>[]> {
    const unclaimed: Pick<Payment, 'id' | 'line'>[] = [];
    for (let cursor: string | null | undefined; cursor !== null;) {
      const query = { status: 'pending' as const, limit: LIMITS.pageItems, cursor };
      const { items, next } = await this.upstreams.askPolicy(API.runs.items({ id, query }), { caller });
      unclaimed.push(...items.filter(({ isUnclaimed }) => isUnclaimed).map(({ id, line }) => ({ id, line })));
      cursor = next;
    }
    return unclaimed;
  }
}
