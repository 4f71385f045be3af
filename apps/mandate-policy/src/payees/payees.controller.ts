import { Body, Controller, Param, Query, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import {
  PayeeRequest,
  ROUTES,
  type Caller,
  type DirectoryPayee,
  type Page,
  type PayeeImport,
  type PayeeResults,
  type QueryOf,
} from '#contracts';
import { CallerOf, JsonBody, readWithText, Route } from '#service';
import { PayeeQueryService } from './payee-query.service.js';
import { PayeeRequestsService } from './payee-requests.service.js';

@Controller()
export class PayeesController {
  constructor(
    private readonly requests: PayeeRequestsService,
    private readonly payees: PayeeQueryService,
  ) {}

  @Route(ROUTES.payees.ask)
  async ask(
    @JsonBody() body: unknown,
    @CallerOf() caller: Caller,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    const request = readWithText(PayeeRequest, body);
    const isNew = await this.requests.ask(request, caller);
    await reply.code(isNew ? 201 : 200).send(await this.payees.get(request.id, caller));
  }

  @Route(ROUTES.payees.import)
  import(@Body() { payees }: PayeeImport, @CallerOf() caller: Caller): Promise<PayeeResults> {
    return this.requests.askForMany(payees, caller);
  }

  @Route(ROUTES.payees.list)
  list(
    @Query() query: QueryOf<typeof ROUTES.payees.list>,
    @CallerOf() caller: Caller,
  ): Promise<Page<DirectoryPayee>> {
    return this.payees.list(query, caller);
  }

  @Route(ROUTES.payees.get)
  get(@Param('id') id: string, @CallerOf() caller: Caller): Promise<DirectoryPayee> {
    return this.payees.get(id, caller);
  }
}
