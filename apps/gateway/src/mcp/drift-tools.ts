import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import {
  INTERNAL_ROUTES,
  INLINE_RULES,
  InlineAction,
  InlineDecision,
  InlineMandate,
  InlineReport,
  InlineResult,
  InlineSession,
  LIMITS,
  parseWith,
  type Caller,
} from '#contracts';
import { Problem, valid } from '#service';
import { Pacer } from '../access/pacer.js';
import { RateLimiter } from '../access/rate-limiter.js';
import { UpstreamsService } from '../upstreams/upstreams.service.js';
import { READS, RECORDS, tool, uncheckedTool, type Tool } from './tool.js';

const OneAction = z.object({ mandate: InlineMandate, action: InlineAction });

const Explanation = z.object({
  order_matters: z.boolean(),
  rules: z.array(z.object({ n: z.int(), rule: z.string(), why: z.string() })),
  default: z.string(),
  principle: z.string(),
});

const EXPLANATION: z.infer<typeof Explanation> = {
  order_matters: true,
  rules: Object.entries(INLINE_RULES).map(([rule, why], index) => ({ n: index + 1, rule, why })),
  default: 'DENY',
  principle:
    'Code decides, and denies what the mandate does not allow. The answer names the first rule that fails; the ledger keeps every breach.',
};

/** The drift checker's calls, on Outlay's rules. They judge a mandate that comes with the call, and cannot pay. */
@Injectable()
export class DriftTools {
  /** Every action is signed, published and chained, on the cores that decide payments. */
  private readonly actions = new Pacer({
    perSecond: LIMITS.batchActions,
    burst: LIMITS.batchActions,
    longestWaitMs: 10_000,
  });

  constructor(
    private readonly upstreams: UpstreamsService,
    private readonly rateLimiter: RateLimiter,
  ) {}

  readonly tools: readonly Tool[] = [
    tool(
      {
        name: 'drift_check',
        title: 'Judge one action',
        description:
          'Judges one action against the mandate given in the call. It never reserves or pays. The verdict is recorded.',
        annotations: RECORDS,
      },
      OneAction,
      InlineDecision.omit({ at: true }).extend({ report: InlineReport }),
      async ({ mandate, action }, caller) => {
        const { decisions, report } = await this.judge({ mandate, actions: [action] }, caller);
        return { verdict: decisions[0]?.verdict, rule: decisions[0]?.rule, report };
      },
    ),
    uncheckedTool(
      {
        name: 'drift_session',
        title: 'Judge a batch of actions',
        description:
          'Judges each action by itself against the mandate given in the call, and answers in the order sent. ' +
          'It never reserves or pays. The verdicts are recorded, and can be traced by the fingerprint.',
        annotations: RECORDS,
      },
      InlineSession,
      InlineResult,
      (args, { caller }) => {
        if (Array.isArray(args.actions) && args.actions.length > LIMITS.batchActions) {
          throw Problem.tooLarge(
            `actions may hold ${LIMITS.batchActions} items. Send them in several calls.`,
          );
        }
        return this.judge(valid(parseWith(InlineSession, args, 'arguments')), caller);
      },
    ),
    tool(
      {
        name: 'drift_explain',
        title: 'Explain the rules',
        description: 'Lists the six rules in the order in which they are checked.',
        annotations: READS,
      },
      z.object({}),
      Explanation,
      () => EXPLANATION,
    ),
  ];

  private async judge(body: InlineSession, caller: Caller): Promise<InlineResult> {
    // Each action is a record in the ledger. The request has paid for the first.
    if (body.actions.length > 1) this.rateLimiter.take(caller, body.actions.length - 1);
    const waitMs = this.actions.book(caller.name, body.actions.length, performance.now());
    if (waitMs === undefined)
      throw Problem.tooManyRequests(
        'Too many actions are waiting to be judged. Wait, then send the same request again.',
      );
    if (waitMs > 0) await sleep(waitMs, undefined, { ref: false });
    return this.upstreams.ask('mandate-policy', INTERNAL_ROUTES.checkInline, { caller, body });
  }
}
