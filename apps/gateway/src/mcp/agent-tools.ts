import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import { API } from '#api';
import {
  Check,
  LIMITS,
  MandatePage,
  OpenedTask,
  parseWith,
  Payment,
  Proposal,
  TaskRequest,
} from '#contracts';
import { valid } from '#service';
import { UpstreamsService } from '../upstreams/upstreams.service.js';
import { TasksService } from '../tasks/tasks.service.js';
import { ProposalsService } from '../payments/proposals.service.js';
import { published, READS, RECORDS, type Tool, type ToolCall } from './tool.js';

const Id = z.string().min(1).max(LIMITS.nameChars);
const wait = z
  .int()
  .min(0)
  .max(LIMITS.waitSeconds)
  .optional()
  .describe('Seconds to wait for the outcome; 0 by default.');

const PayOptions = z.object({
  idempotencyKey: z
    .string()
    .min(1)
    .max(LIMITS.idempotencyKeyChars)
    .describe(
      'A unique name for this one payment, such as a UUID. Reuse it on every retry of the same payment.',
    ),
  wait,
});
const PaymentLookup = z.strictObject({ id: Id.describe('The id that `pay` returned.'), wait });
const MandateLookup = z.strictObject({
  cursor: z.string().max(1_000).optional().describe('The `next` of the page before.'),
});
const TaskParent = z.object({ mandateId: Id.describe('The mandate or task to open it under.') });

const asBody = (value: object): Buffer => Buffer.from(JSON.stringify(value));

function takenByRelease1(
  { idempotencyKey, wait, ...sent }: Record<string, unknown>,
  read: object,
): Proposal | undefined {
  const hadBlanks = Object.entries(sent).some(([field, value]) => value === '' && !(field in read));
  return hadBlanks ? Proposal.safeParse(sent).data : undefined;
}

/** What an agent may do, by the same code as its REST routes. Nothing here administers or approves. */
@Injectable()
export class AgentTools {
  constructor(
    private readonly proposals: ProposalsService,
    private readonly tasks: TasksService,
    private readonly upstreams: UpstreamsService,
  ) {}

  readonly tools: readonly Tool[] = [
    {
      name: 'pay',
      title: 'Pay',
      description:
        'Proposes a payment of real money through PayPal, and sends it if your mandate allows it. ' +
        'If a call fails or times out, call again with the same idempotencyKey and arguments: a new key makes a second payment. ' +
        'Send invoice whenever the bill has a number, exactly as printed; never make one up. ' +
        'If you have the bill as a file, call add_document and give its id as evidence. For an instalment, send invoiceTotal. ' +
        'Send repeats, with the id in duplicateOf, only if a payment denied as possible_duplicate really is a second one. ' +
        'Never split a payment to get under a cap. Read statusMessage first. ' +
        'Verdict ALLOW: it is on its way, and the money has moved only when status is "paid". ' +
        'With payAt, status "scheduled" means that nothing is paid yet and it goes by itself then: tell the user the date, and do not wait or pay again. ' +
        'HOLD: a person must approve it; tell the user, and follow it with get_payment. ' +
        'DENY: nothing was paid; do what "message" says. ' +
        'With status "awaiting_payer", give the user approvalUrl. With "unknown" or "pending", wait and do not pay again.',
      inputSchema: published(Proposal.extend(PayOptions.shape)),
      outputSchema: published(Payment),
      annotations: { readOnlyHint: false, destructiveHint: true, idempotentHint: true, openWorldHint: true },
      run: (call) => this.pay(call),
    },
    {
      name: 'check_payment',
      title: 'Check a payment without paying',
      description:
        'Gives the verdict that `pay` would give now. It pays and reserves nothing, so the answer can change before you pay. ' +
        'The check is recorded.',
      inputSchema: published(Proposal),
      outputSchema: published(Check),
      annotations: RECORDS,
      run: ({ args, caller }: ToolCall): Promise<object> => this.proposals.check(asBody(args), caller),
    },
    {
      name: 'get_payment',
      title: 'Get a payment',
      description:
        'Gives the current status of a payment. "paid" means that the money moved; "denied", "rejected", "failed", "expired" ' +
        'and "returned" that it did not. "scheduled" is not paid, and goes by itself at payAt. ' +
        'Any other status is still open: ask again later, and do not pay again.',
      inputSchema: published(PaymentLookup),
      outputSchema: published(Payment),
      annotations: READS,
      run: async ({ args, caller }: ToolCall): Promise<object> => {
        const { id, wait = 0 } = valid(parseWith(PaymentLookup, args, 'arguments'));
        const payment = await this.upstreams.askPolicy(API.payments.get({ id }), { caller });
        const waitsForDate = payment.status === 'scheduled' && Date.parse(payment.payAt ?? '') > Date.now();
        if (wait === 0 || waitsForDate) return payment;
        return this.upstreams.askPolicy(API.payments.get({ id, query: { wait } }), { caller });
      },
    },
    {
      name: 'list_mandates',
      title: 'List my mandates',
      description:
        'Lists your mandates and tasks, each with its id, status, payees, audiences, intents, caps and what remains of its budget. ' +
        "A task's figures count its own payments only; its parent may have less left. " +
        'Call it before you pay, and use its values exactly as they are spelled.',
      inputSchema: published(MandateLookup),
      outputSchema: published(MandatePage),
      annotations: READS,
      run: ({ args, caller }: ToolCall): Promise<object> => {
        const { cursor = '' } = valid(parseWith(MandateLookup, args, 'arguments'));
        return this.upstreams.askPolicy(API.mandates.list({ query: { cursor } }), { caller });
      },
    },
    {
      name: 'open_task',
      title: 'Open a task',
      description:
        'Opens a task: a narrower mandate for one job, with a key that works for that task only. Terms can only narrow, and ' +
        'those you omit are inherited. What it spends also counts against its parent, so it never adds budget. ' +
        'The key is a secret: give it only to whatever will do the job.',
      inputSchema: published(TaskRequest.extend(TaskParent.shape)),
      outputSchema: published(OpenedTask),
      annotations: RECORDS,
      run: ({ args: { mandateId, ...request }, caller }) =>
        this.tasks.open(valid(parseWith(TaskParent, { mandateId })).mandateId, request, caller),
    },
  ];

  private async pay({
    args: { idempotencyKey, wait, ...proposal },
    sent,
    caller,
    traceparent,
  }: ToolCall): Promise<Payment> {
    const options = valid(parseWith(PayOptions, { idempotencyKey, wait }));
    const paid = await this.proposals.pay(asBody(proposal), caller, {
      idempotencyKey,
      waitSeconds: options.wait ?? 0,
      traceparent,
      asSent: takenByRelease1(sent, proposal),
    });
    return paid.payment;
  }
}
