import { randomBytes } from 'node:crypto';
import { Body, Controller, Inject, Param, Query, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import {
  actorOf,
  ROUTES,
  type BodyOf,
  type Caller,
  type DomainEvent,
  type ExpectedPayment,
  type ExpectedTerms,
  type Page,
  type QueryOf,
} from '#contracts';
import { Database, EventStore, type Transaction } from '#eventing';
import { CallerOf, inAccountingZone, Problem, Route, SETTINGS } from '#service';
import { findingEvents, MATCHING_LOCK } from '../matching/finding-events.js';
import { MatchingWorker } from '../matching/matching.worker.js';
import type { ReconciliationSettings } from '../settings.js';
import { iso, wholeSecond } from '../spans.js';
import { findExpectedPayment, listExpectedPayments } from './expected-payment-view.js';
import { assertRoom, findNamesake, readExpectedTerms } from './expected-terms.js';
import { assertSecondPerson, needsSecondPerson } from './separation.js';

const { expectedPayments: routes } = ROUTES;
const SETTLE_MS = 3_000;

@Controller()
export class ExpectedPaymentsController {
  constructor(
    @Inject(SETTINGS) private readonly settings: ReconciliationSettings,
    private readonly database: Database,
    private readonly eventStore: EventStore,
    private readonly matching: MatchingWorker,
  ) {}

  @Route(routes.state)
  async state(
    @Body() body: BodyOf<typeof routes.state>,
    @CallerOf() caller: Caller,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    const terms = readExpectedTerms(inAccountingZone(body, this.settings));
    const newId = `exp-${randomBytes(12).toString('hex')}`;
    const stated = await this.change(async (tx) => {
      const earlier = await findNamesake(tx, terms);
      if (earlier) return earlier;
      await assertRoom(tx);
      const needsConfirmation = needsSecondPerson(caller, this.settings);
      const data = { expectedPaymentId: newId, terms, needsConfirmation, by: actorOf(caller) };
      return this.record(tx, terms, { type: 'expected-payment.stated', data });
    });
    reply.code(stated.id === newId ? 201 : 200).send(stated);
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
    return this.change(async (tx) => {
      const found = await findExpectedPayment(tx, id);
      if (found.confirmation) return id;
      if (found.status !== 'awaiting_confirmation')
        throw Problem.conflict(`This expected payment is ${found.status}, and waits for nobody.`);
      assertSecondPerson(caller, found.by, 'stated this expected payment', this.settings);
      const data = { expectedPaymentId: id, by: actorOf(caller) };
      return this.record(tx, found, { type: 'expected-payment.confirmed', data });
    });
  }

  /** It only ever shortens, so it needs no second person. One that nobody has confirmed ends before it began. */
  @Route(routes.end)
  end(
    @Param('id') id: string,
    @Body() { at, reason }: BodyOf<typeof routes.end>,
    @CallerOf() caller: Caller,
  ): Promise<ExpectedPayment> {
    return this.change(async (tx) => {
      const found = await findExpectedPayment(tx, id);
      const wanted =
        found.status === 'awaiting_confirmation' ? 0 : at === undefined ? Date.now() : Date.parse(at);
      const endsAt = Math.max(wholeSecond(wanted), Date.parse(found.validFrom));
      if (endsAt >= Date.parse(found.ending?.endsAt ?? found.validUntil)) return id;
      const data = { expectedPaymentId: id, endsAt: iso(endsAt), reason, by: actorOf(caller) };
      return this.record(tx, found, { type: 'expected-payment.ended', data });
    });
  }

  /** Ends it before it began, so that it covers nothing and its name is free for all of its time. */
  @Route(routes.withdraw)
  withdraw(
    @Param('id') id: string,
    @Body() { reason }: BodyOf<typeof routes.withdraw>,
    @CallerOf() caller: Caller,
  ): Promise<ExpectedPayment> {
    return this.end(id, { at: iso(0), reason }, caller);
  }

  /** `work` gives the id of the expected payment to answer with. */
  private async change(work: (tx: Transaction) => Promise<string>): Promise<ExpectedPayment> {
    const id = await this.database.transaction(async (tx) => {
      await this.eventStore.lock(tx, [MATCHING_LOCK]);
      return work(tx);
    });
    await this.matching.settle(SETTLE_MS);
    return findExpectedPayment(this.database, id);
  }

  private async record(
    tx: Transaction,
    { validFrom }: ExpectedTerms,
    event: DomainEvent<`expected-payment.${'stated' | 'confirmed' | 'ended'}`>,
  ): Promise<string> {
    const id = event.data.expectedPaymentId;
    await this.eventStore.record(tx, [{ ...event, stream: `expected-payment:${id}` }]);
    await this.eventStore.record(tx, await findingEvents(tx, this.settings, Date.parse(validFrom)));
    return id;
  }
}
