import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import { API, type Call } from '#api';
import {
  LIMITS,
  Payment,
  PAYMENT_STATUSES,
  Run,
  RunCheck,
  RunRefusal,
  RunRequest,
  type Caller,
} from '#contracts';
import { readIdempotencyKey } from '../payments/read-proposal.js';
import { RunsService } from '../runs/runs.service.js';
import { UpstreamsService } from '../upstreams/upstreams.service.js';
import { LISTED } from './brief-views.js';
import { Name, PAYS, READS, RECORDS, tool, type Tool } from './tool.js';

const Id = Name.describe("The run's id.");
const Key = z
  .string()
  .min(1)
  .max(LIMITS.idempotencyKeyChars)
  .describe('A unique name for this one run, such as a UUID. Reuse it whenever you repeat the call.');

const BriefRunCheck = RunCheck.pick({
  statusMessage: true,
  verdict: true,
  rule: true,
  reason: true,
  currency: true,
  payAt: true,
  count: true,
  total: true,
  fees: true,
  refusedCount: true,
}).extend({ refused: z.array(RunRefusal.omit({ id: true })).describe(`The first ${LISTED}.`) });

const BriefRun = BriefRunCheck.extend({
  ...Run.pick({ id: true, name: true, status: true, retryOf: true }).shape,
  byStatus: z
    .record(z.string(), z.object({ count: z.int(), amount: z.string() }))
    .describe('Its items by their status. Only "paid" ones have moved money.'),
});

const BriefItem = Payment.pick({
  line: true,
  id: true,
  payee: true,
  amount: true,
  invoice: true,
  status: true,
  statusMessage: true,
});
const RunWithItems = BriefRun.extend({
  items: z.array(BriefItem).optional(),
  next: z.string().nullable().optional(),
});
const StoppedRun = BriefRun.extend({
  inFlightCount: z.int().describe('Items that PayPal may have, which can still be paid.'),
});

const shortened = <Whole extends RunCheck>(run: Whole): Whole => ({
  ...run,
  refused: run.refused.slice(0, LISTED),
});

/** An agent's payment runs. They have short answers at `?tools=all` too, since a whole answer could list a thousand refusals. */
@Injectable()
export class RunTools {
  constructor(
    private readonly runs: RunsService,
    private readonly upstreams: UpstreamsService,
  ) {}

  readonly tools: readonly Tool[] = [
    tool(
      {
        name: 'pay_run',
        title: 'Pay many payees as one run',
        description:
          'Proposes many payouts or refunds of real money as one run, which a person can approve at once. Try check_run first. ' +
          'If a call fails or times out, call again with the same idempotencyKey and arguments. Never split a run to get under a cap. ' +
          'Read statusMessage first. Lines in "refused" are not paid, and the rest go on: do not send the rest again. ' +
          'Status "paying": follow it with get_run. "held": a person must approve it; tell the user. ' +
          '"scheduled": it goes by itself at payAt; do not wait. "denied": nothing was paid; once the cause is fixed, use a new key.',
        annotations: PAYS,
      },
      RunRequest.extend({ idempotencyKey: Key }),
      BriefRun,
      async ({ idempotencyKey, ...body }, caller) =>
        BriefRun.parse(
          await this.decide(
            API.runs.create({ body, headers: { 'Idempotency-Key': idempotencyKey } }),
            caller,
          ),
        ),
    ),
    tool(
      {
        name: 'check_run',
        title: 'Check a run without paying',
        description:
          'Gives the verdict that pay_run would give now, and the lines that it would refuse. It pays and reserves nothing. The check is recorded.',
        annotations: RECORDS,
      },
      RunRequest,
      BriefRunCheck,
      async (body, caller) => {
        const call = API.runs.create({
          body,
          query: { dryRun: 'true' },
          headers: { 'Idempotency-Key': 'dry run' },
        });
        return BriefRunCheck.parse(await this.decide(call, caller));
      },
    ),
    tool(
      {
        name: 'get_run',
        title: 'Get a run',
        description:
          'Gives the status of a run, with counts and sums. "deciding", "held", "scheduled" and "paying" are open: ask again later, and do not send it again. ' +
          '"completed" does not mean that every item was paid: read statusMessage.',
        annotations: READS,
      },
      z.strictObject({
        id: Id,
        itemStatus: z
          .enum(PAYMENT_STATUSES)
          .optional()
          .describe(`Also lists ${LISTED} items with this status, such as "failed".`),
        cursor: z.string().max(LIMITS.nameChars).optional().describe('The `next` of the items before.'),
      }),
      RunWithItems,
      async ({ id, itemStatus: status, cursor }, caller) => {
        const run = await this.runs.get(id, {}, caller);
        const page =
          status &&
          (await this.upstreams.askPolicy(API.runs.items({ id, query: { status, cursor, limit: LISTED } }), {
            caller,
          }));
        return RunWithItems.parse({ ...shortened(run), ...page });
      },
    ),
    tool(
      {
        name: 'stop_run',
        title: 'Stop a run',
        description:
          'Ends every item of your run that is not sent yet. Those that PayPal may have cannot be recalled.',
        annotations: { ...RECORDS, destructiveHint: true, idempotentHint: true },
      },
      z.strictObject({ id: Id, note: z.string().max(LIMITS.noteChars).optional() }),
      StoppedRun,
      async ({ id, note }, caller) => {
        const run = await this.runs.stop(id, { note }, caller);
        // It says so if the stop is not confirmed.
        return StoppedRun.parse({
          ...shortened(run),
          statusMessage: `${run.statusMessage} ${run.recall.message}`,
        });
      },
    ),
    tool(
      {
        name: 'retry_run',
        title: "Retry a run's failed items",
        description:
          'Proposes the items that failed, came back or were stopped as a new run, and answers as pay_run does. Refused lines are not retried. ' +
          'Use it once the cause is fixed, and never pay those items in another way as well.',
        annotations: PAYS,
      },
      z.strictObject({ id: Id, idempotencyKey: Key }),
      BriefRun,
      async ({ id, idempotencyKey }, caller) =>
        BriefRun.parse(
          await this.decide(API.runs.retry({ id, headers: { 'Idempotency-Key': idempotencyKey } }), caller),
        ),
    ),
  ];

  private async decide(call: Call<RunCheck>, caller: Caller): Promise<RunCheck> {
    const idempotencyKey = readIdempotencyKey(call.headers?.['Idempotency-Key'], 'run');
    return shortened(
      await this.upstreams.askPolicy(call, { caller, idempotencyKey, repeatable: true, mayDeny: true }),
    );
  }
}
