import { Injectable } from '@nestjs/common';
import { actorOf, OPEN_MANDATE_ID, type Caller, type OpenMandateUse } from '#contracts';
import { Database, EventStore, readValues, type Sql } from '#eventing';
import { Problem } from '#service';
import { HoldsService } from '../holds/holds.service.js';
import { PaymentQueryService } from '../payments/payment-query.service.js';
import { ap2Lock, lockNames } from '../locks.js';
import { COUNTED_STATUSES } from '../state/payment-rows.js';
import { narrowed, sumOf, underOpenMandate } from '../stops/scopes.js';
import { stopPayments } from '../stops/stopping.js';
import { DEPLOYMENT_STREAM } from '../streams.js';

function assertId(id: string): void {
  if (!OPEN_MANDATE_ID.test(id))
    throw Problem.notFound("This is not the id of an open AP2 mandate. A payment's openMandateId is one.");
}

async function revokedAt(sql: Sql, id: string): Promise<string | null> {
  const [at] = await readValues<Date>(sql, 'SELECT revoked_at FROM ap2_revocations WHERE open_id = $1', [id]);
  return at?.toISOString() ?? null;
}

/** Open mandates are not registered, so one that has never been seen is simply unused. */
@Injectable()
export class OpenMandatesService {
  constructor(
    private readonly database: Database,
    private readonly eventStore: EventStore,
    private readonly holds: HoldsService,
    private readonly payments: PaymentQueryService,
  ) {}

  async get(id: string): Promise<OpenMandateUse> {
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
  async revoke(id: string, reason: string | undefined, caller: Caller): Promise<OpenMandateUse> {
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
