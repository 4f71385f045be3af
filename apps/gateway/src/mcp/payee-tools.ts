import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import { API, type Call } from '#api';
import { PayeeRequest, type Caller } from '#contracts';
import { UpstreamsService } from '../upstreams/upstreams.service.js';
import { briefPayee, BriefPayee, LISTED } from './brief-views.js';
import { Name, READS, RECORDS, tool, type Tool } from './tool.js';

@Injectable()
export class PayeeTools {
  constructor(private readonly upstreams: UpstreamsService) {}

  readonly tools: readonly Tool[] = [
    tool(
      {
        name: 'search_payees',
        title: 'Search payees',
        description: `Finds up to ${LISTED} payees of a mandate by a part of their name or id. Only an approved one can be paid.`,
        annotations: READS,
      },
      z.strictObject({ mandateId: Name, search: Name.optional() }),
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

  private ask<Reply>(call: Call<Reply>, caller: Caller): Promise<Reply> {
    return this.upstreams.askPolicy(call, { caller, repeatable: true });
  }
}
