import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import { API, type Call } from '#api';
import { Capture, LIMITS, PAYMENT_STATUSES, PayeeRequest, type Caller, type OpenedTask } from '#contracts';
import { CapturesService } from '../payments/captures.service.js';
import { ResolutionsService } from '../payments/resolutions.service.js';
import { UpstreamsService } from '../upstreams/upstreams.service.js';
import { AgentTools } from './agent-tools.js';
import {
  BriefCheck,
  briefMandate,
  BriefMandate,
  briefPayee,
  BriefPayee,
  BriefPayment,
} from './compact-views.js';
import { published, READS, RECORDS, tool, type Tool } from './tool.js';

const LISTED = 20;
const Text = z.string().min(1).max(LIMITS.nameChars);
const PaymentList = z.object({ items: z.array(BriefPayment), next: z.string().nullable() });

/** Tools with answers that fit a model's context, whatever the number of payees and amendments. */
@Injectable()
export class CompactTools {
  readonly tools: readonly Tool[];

  constructor(
    private readonly full: AgentTools,
    private readonly captures: CapturesService,
    private readonly resolutions: ResolutionsService,
    private readonly upstreams: UpstreamsService,
  ) {
    this.tools = [...this.mandateTools(), ...this.paymentTools(), ...this.payeeTools()];
  }

  private mandateTools(): Tool[] {
    const description =
      'Lists your mandates that are in force, with their caps and what remains. Call it before you pay, and use its values exactly as they are spelled.';
    const Opened = BriefMandate.extend({ key: z.string() });
    return [
      tool(
        { name: 'list_mandates', title: 'List my mandates', description, annotations: READS },
        z.strictObject({}),
        z.object({ items: z.array(BriefMandate) }),
        async (_args, caller) => {
          const kind = caller.taskId === undefined ? 'root' : undefined;
          const pages = await Promise.all(
            (['active', 'paused'] as const).map((status) =>
              this.ask(API.mandates.list({ query: { kind, status, limit: LIMITS.pageItems } }), caller),
            ),
          );
          const live = pages
            .flatMap(({ items }) => items)
            .filter(({ validUntil }) => Date.parse(validUntil) >= Date.now());
          return { items: live.map(briefMandate) };
        },
      ),
      this.shortened('open_task', Opened, (task) => ({
        ...briefMandate(task as OpenedTask),
        key: (task as OpenedTask).key,
      })),
    ];
  }

  private paymentTools(): Tool[] {
    const Filters = z.strictObject({
      status: z.enum(PAYMENT_STATUSES).optional(),
      payee: Text.optional(),
      invoice: Text.optional(),
      captureId: Text.optional(),
      cursor: Text.optional().describe('The `next` of the page before.'),
    });
    return [
      this.shortened('pay', BriefPayment),
      this.shortened('check_payment', BriefCheck),
      this.shortened('get_payment', BriefPayment),
      tool(
        {
          name: 'list_payments',
          title: 'List my payments',
          description: 'Lists your payments, newest first. Use it to see whether something was paid already.',
          annotations: READS,
        },
        Filters,
        PaymentList,
        async (filters, caller) =>
          PaymentList.parse(
            await this.ask(API.payments.list({ query: { ...filters, limit: LISTED } }), caller),
          ),
      ),
      tool(
        {
          name: 'cancel_payment',
          title: 'Cancel a payment',
          description:
            'Cancels a payment of yours that is held, scheduled, or approved and not sent yet. One that PayPal may have cannot be recalled.',
          annotations: { ...RECORDS, idempotentHint: true },
        },
        z.strictObject({ id: Text, note: z.string().max(LIMITS.noteChars).optional() }),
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
        z.strictObject({ captureId: Text }),
        Capture,
        ({ captureId }, caller) => this.captures.read(captureId, caller),
      ),
    ];
  }

  private payeeTools(): Tool[] {
    return [
      tool(
        {
          name: 'search_payees',
          title: 'Search payees',
          description: `Finds up to ${LISTED} payees of a mandate by a part of their name or id. Only an approved one can be paid.`,
          annotations: READS,
        },
        z.strictObject({ mandateId: Text, search: Text.optional() }),
        z.object({ items: z.array(BriefPayee), hasMore: z.boolean() }),
        ({ mandateId, search }, caller) => this.searchPayees(mandateId, search, caller),
      ),
      tool(
        {
          name: 'request_payee',
          title: 'Ask for a payee',
          description:
            "Asks a person to approve a new payee, or a change to one. Only groups from your mandate's payeeGroups are accepted. Until it is approved a new payee cannot be paid. While a change of account is open, your payments to that payee wait for a person.",
          annotations: RECORDS,
        },
        PayeeRequest,
        BriefPayee,
        async (request, caller) => briefPayee(await this.ask(API.payees.ask({ body: request }), caller)),
      ),
    ];
  }

  private async searchPayees(mandateId: string, search: string | undefined, caller: Caller): Promise<object> {
    const {
      payees,
      payeeGroups = [],
      payeeIds = [],
    } = await this.ask(API.mandates.get({ id: mandateId }), caller);
    const matches = (text: string): boolean => text.toLowerCase().includes(search?.toLowerCase() ?? '');
    const own = payees.filter(({ id, name }) => matches(id) || matches(name));
    const queries = [...payeeGroups.map((group) => ({ group })), ...(payeeIds.length > 0 ? [{}] : [])];
    const pages = await Promise.all(
      queries.map((query) =>
        this.ask(API.payees.list({ query: { ...query, search, limit: LISTED } }), caller),
      ),
    );
    const listed = pages
      .flatMap(({ items }, nth) =>
        nth < payeeGroups.length ? items : items.filter(({ id }) => payeeIds.includes(id)),
      )
      .filter(({ id }) => !payees.some((payee) => payee.id === id));
    const items = [
      ...own.map(({ id, name, rail, account }) => ({ id, name, rail, account, status: 'approved' })),
      ...new Map(listed.map((payee) => [payee.id, briefPayee(payee)])).values(),
    ];
    return {
      items: items.slice(0, LISTED),
      hasMore: items.length > LISTED || pages.some(({ next }) => next !== null),
    };
  }

  private shortened(
    name: string,
    output: z.ZodType<object>,
    shorten = (result: object): object => output.parse(result),
  ): Tool {
    const full = this.full.tools.find((each) => each.name === name) as Tool;
    return { ...full, outputSchema: published(output), run: async (call) => shorten(await full.run(call)) };
  }

  private ask<Reply>(call: Call<Reply>, caller: Caller): Promise<Reply> {
    return this.upstreams.askPolicy(call, { caller, repeatable: true });
  }
}
