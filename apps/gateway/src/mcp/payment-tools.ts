import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import { API } from '#api';
import {
  Capture,
  Check,
  LIMITS,
  parseWith,
  Payment,
  PAYMENT_STATUSES,
  Proposal,
  type Caller,
} from '#contracts';
import { valid } from '#service';
import { CapturesService } from '../payments/captures.service.js';
import { ProposalsService } from '../payments/proposals.service.js';
import { ResolutionsService } from '../payments/resolutions.service.js';
import { UpstreamsService } from '../upstreams/upstreams.service.js';
import { BriefCheck, BriefPayment, LISTED } from './brief-views.js';
import {
  Name,
  PAYS,
  READS,
  RECORDS,
  shortened,
  tool,
  uncheckedTool,
  type Tool,
  type ToolCall,
} from './tool.js';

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
const Filters = z.strictObject({
  status: z.enum(PAYMENT_STATUSES).optional(),
  payee: Name.optional(),
  invoice: Name.optional(),
  captureId: Name.optional(),
  cursor: Name.optional().describe('The `next` of the page before.'),
});
const PaymentList = z.object({ items: z.array(BriefPayment), next: z.string().nullable() });

const asBody = (value: object): Buffer => Buffer.from(JSON.stringify(value));

function takenByRelease1(
  { idempotencyKey, wait, ...sent }: Record<string, unknown>,
  read: object,
): Proposal | undefined {
  const hadBlanks = Object.entries(sent).some(([field, value]) => value === '' && !(field in read));
  return hadBlanks ? Proposal.safeParse(sent).data : undefined;
}

/** An agent's payments, by the same code as its REST routes. Nothing here administers or approves. */
@Injectable()
export class PaymentTools {
  constructor(
    private readonly proposals: ProposalsService,
    private readonly captures: CapturesService,
    private readonly resolutions: ResolutionsService,
    private readonly upstreams: UpstreamsService,
  ) {}

  readonly tools: readonly Tool[] = [
    shortened(
      uncheckedTool(
        {
          name: 'pay',
          title: 'Pay',
          description:
            'Proposes a payment of real money through PayPal, and sends it if your mandate allows it. ' +
            'If a call fails or times out, call again with the same idempotencyKey and arguments: a new key makes a second payment. ' +
            'Send invoice whenever the bill has a number, exactly as printed; never make one up. ' +
            'If you have the bill as a file, call add_document and give its id as evidence. ' +
            'Send repeats, with the id in duplicateOf, only if a payment denied as possible_duplicate really is a second one. ' +
            'Never split a payment to get under a cap. Read statusMessage first. ' +
            'Verdict ALLOW: it is on its way, and the money has moved only when status is "paid". ' +
            'With payAt, status "scheduled" means that it goes by itself then: tell the user the date, and do not wait or pay again. ' +
            'HOLD: a person must approve it; tell the user, and follow it with get_payment. ' +
            'DENY: nothing was paid; do what statusMessage says. ' +
            'With status "awaiting_payer", give the user approvalUrl. With "unknown" or "pending", wait and do not pay again.',
          annotations: PAYS,
        },
        Proposal.extend(PayOptions.shape),
        Payment,
        (args, call) => this.pay(args, call),
      ),
      BriefPayment,
    ),
    shortened(
      uncheckedTool(
        {
          name: 'check_payment',
          title: 'Check a payment without paying',
          description:
            'Gives the verdict that `pay` would give now. It pays and reserves nothing, so the answer can change before you pay. ' +
            'The check is recorded.',
          annotations: RECORDS,
        },
        Proposal,
        Check,
        (args, { caller }) => this.proposals.check(asBody(args), caller),
      ),
      BriefCheck,
    ),
    shortened(
      tool(
        {
          name: 'get_payment',
          title: 'Get a payment',
          description:
            'Gives the current status of a payment. "paid" means that the money moved; "denied", "rejected", "failed", "expired" ' +
            'and "returned" that it did not. "scheduled" is not paid, and goes by itself at payAt. ' +
            'Any other status is still open: ask again later, and do not pay again.',
          annotations: READS,
        },
        z.strictObject({ id: Name.describe('The id that `pay` returned.'), wait }),
        Payment,
        ({ id, wait }, caller) => this.read(id, caller, wait),
      ),
      BriefPayment,
    ),
    tool(
      {
        name: 'list_payments',
        title: 'List my payments',
        description: 'Lists your payments, newest first. Use it to see whether something was paid already.',
        annotations: READS,
      },
      Filters,
      PaymentList,
      async (filters, caller) => {
        const call = API.payments.list({ query: { ...filters, limit: LISTED } });
        return PaymentList.parse(await this.upstreams.askPolicy(call, { caller }));
      },
    ),
    tool(
      {
        name: 'cancel_payment',
        title: 'Cancel a payment',
        description:
          'Cancels a payment of yours that is held, scheduled, or approved and not sent yet. One that PayPal may have cannot be recalled.',
        annotations: { ...RECORDS, idempotentHint: true },
      },
      z.strictObject({ id: Name, note: z.string().max(LIMITS.noteChars).optional() }),
      BriefPayment,
      async ({ id, note }, caller) =>
        BriefPayment.parse((await this.resolutions.cancel(id, { note }, caller)).payment),
    ),
    tool(
      {
        name: 'get_capture',
        title: 'Look up a capture',
        description:
          "Gives a sale's amount, status and payer, and the refunds that were made of it. Call it before you refund.",
        annotations: { ...READS, openWorldHint: true },
      },
      z.strictObject({ captureId: Name }),
      Capture,
      ({ captureId }, caller) => this.captures.read(captureId, caller),
    ),
  ];

  private async pay(
    { idempotencyKey, wait, ...proposal }: Record<string, unknown>,
    { sent, caller, traceparent }: ToolCall,
  ): Promise<Payment> {
    const options = valid(parseWith(PayOptions, { idempotencyKey, wait }));
    const paid = await this.proposals.pay(asBody(proposal), caller, {
      idempotencyKey,
      waitSeconds: options.wait ?? 0,
      traceparent,
      asSent: takenByRelease1(sent, proposal),
    });
    return paid.payment;
  }

  private async read(id: string, caller: Caller, wait = 0): Promise<Payment> {
    const payment = await this.upstreams.askPolicy(API.payments.get({ id }), { caller });
    const waitsForDate = payment.status === 'scheduled' && Date.parse(payment.payAt ?? '') > Date.now();
    if (wait === 0 || waitsForDate) return payment;
    return this.upstreams.askPolicy(API.payments.get({ id, query: { wait } }), { caller });
  }
}
