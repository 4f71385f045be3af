import { Body, Controller, Param } from '@nestjs/common';
import {
  actorOf,
  INTERNAL_ROUTES,
  OPEN_MANDATE_ID,
  ROUTES,
  type Ap2Receipt,
  type Ap2ReceiptKey,
  type Caller,
  type OpenMandateUse,
  type ReasonBody,
} from '#contracts';
import { Database, EventStore } from '#eventing';
import { CallerOf, Problem, Route } from '#service';
import { HoldsService } from '../holds/holds.service.js';
import { PaymentQueryService } from '../payments/payment-query.service.js';
import { ap2Lock, lockNames } from '../locks.js';
import { COUNTED_STATUSES } from '../state/payment-rows.js';
import { narrowed, sumOf, underOpenMandate } from '../state/scopes.js';
import { stopPayments } from '../stops/stopping.js';
import { DEPLOYMENT_STREAM } from '../streams.js';
import { ReceiptsService } from './receipts.service.js';
import { revokedAt } from './revocations.js';

function assertId(id: string): void {
  if (!OPEN_MANDATE_ID.test(id))
    throw Problem.notFound("This is not the id of an open AP2 mandate. A payment's openMandateId is one.");
}

@Controller()
export class Ap2Controller {
  constructor(
    private readonly database: Database,
    private readonly eventStore: EventStore,
    private readonly holds: HoldsService,
    private readonly payments: PaymentQueryService,
    private readonly receipts: ReceiptsService,
  ) {}

  @Route(ROUTES.ap2.receipt)
  async receipt(@Param('id') id: string, @CallerOf() caller: Caller): Promise<Ap2Receipt> {
    return { receipt: await this.receipts.of(id, caller) };
  }

  @Route(INTERNAL_ROUTES.ap2Keys)
  async keys(): Promise<{ keys: Ap2ReceiptKey[] }> {
    return { keys: await this.receipts.keys() };
  }

  /** Open mandates are not registered, so one that has never been seen is simply unused. */
  @Route(ROUTES.ap2.get)
  async get(@Param('id') id: string): Promise<OpenMandateUse> {
    assertId(id);
    const counted = narrowed(underOpenMandate(id), `status IN ${COUNTED_STATUSES}`);
    const { totals, count } = await sumOf(this.database, counted);
    return {
      id,
      revokedAt: await revokedAt(this.database, id),
      used: totals,
      occurrences: count,
      ...(await this.payments.inFlight({ openMandateId: id })),
    };
  }

  /** Decisions hold the same lock, so once this has committed no replica approves under the mandate. */
  @Route(ROUTES.ap2.revoke)
  async revoke(
    @Param('id') id: string,
    @Body() { reason }: ReasonBody,
    @CallerOf() caller: Caller,
  ): Promise<OpenMandateUse> {
    assertId(id);
    await this.database.transaction(async (tx) => {
      await lockNames(tx, [ap2Lock(id)]);
      if (await revokedAt(tx, id)) return;
      const data = { openMandateId: id, reason, by: actorOf(caller) };
      await this.eventStore.record(tx, [{ type: 'ap2.revoked', stream: DEPLOYMENT_STREAM, data }]);
      await stopPayments(tx, this.eventStore, 'ap2_revocation', id, data.by);
    });
    await this.holds.endUnder(id);
    return this.get(id);
  }
}
