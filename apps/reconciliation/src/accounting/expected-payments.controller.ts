import { Body, Controller, Inject, Param, Query, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { ROUTES, type BodyOf, type Caller, type ExpectedPayment, type Page, type QueryOf } from '#contracts';
import { Database } from '#eventing';
import { CallerOf, Route, SETTINGS } from '#service';
import { inAccountingZone } from '../periods.js';
import type { ReconciliationSettings } from '../settings.js';
import { iso } from '../spans.js';
import { findExpectedPayment, listExpectedPayments } from './expected-payment-view.js';
import { ExpectedPaymentsService } from './expected-payments.service.js';
import { readExpectedTerms } from './expected-terms.js';

const { expectedPayments: routes } = ROUTES;

@Controller()
export class ExpectedPaymentsController {
  constructor(
    @Inject(SETTINGS) private readonly settings: ReconciliationSettings,
    private readonly database: Database,
    private readonly expected: ExpectedPaymentsService,
  ) {}

  @Route(routes.state)
  async state(
    @Body() body: BodyOf<typeof routes.state>,
    @CallerOf() caller: Caller,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    const { stated, isNew } = await this.expected.state(
      readExpectedTerms(inAccountingZone(body, this.settings)),
      caller,
    );
    reply.code(isNew ? 201 : 200).send(stated);
  }

  @Route(routes.list)
  list(@Query() query: QueryOf<typeof routes.list>): Promise<Page<ExpectedPayment>> {
    return listExpectedPayments(this.database, query);
  }

  @Route(routes.read)
  read(@Param('id') id: string): Promise<ExpectedPayment> {
    return findExpectedPayment(this.database, id);
  }

  @Route(routes.confirm)
  confirm(@Param('id') id: string, @CallerOf() caller: Caller): Promise<ExpectedPayment> {
    return this.expected.confirm(id, caller);
  }

  /** Ends it before it began, so that it covers nothing and its name is free for all of its time. */
  @Route(routes.withdraw)
  withdraw(
    @Param('id') id: string,
    @Body() { reason }: BodyOf<typeof routes.withdraw>,
    @CallerOf() caller: Caller,
  ): Promise<ExpectedPayment> {
    return this.expected.end(id, { at: iso(0), reason }, caller);
  }

  @Route(routes.end)
  end(
    @Param('id') id: string,
    @Body() body: BodyOf<typeof routes.end>,
    @CallerOf() caller: Caller,
  ): Promise<ExpectedPayment> {
    return this.expected.end(id, body, caller);
  }
}
