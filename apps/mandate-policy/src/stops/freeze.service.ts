import { Injectable } from '@nestjs/common';
import {
  actorOf,
  type Actor,
  type Caller,
  type Freeze,
  type Lift,
  type Lifted,
  type OutlayEvent,
} from '#contracts';
import { Database, EventStore, hasRows, type Sql, type Transaction } from '#eventing';
import { Metrics } from '#service';
import { DEPLOYMENT_STREAM, POLICY_ACTOR } from '../streams.js';
import { EVERY_PAYMENT } from '../state/scopes.js';
import { liftPayments } from './stopping.js';

/** Conflicts with `respectFreeze`, and not with readers or `pg_dump`. */
const AWAIT_APPROVALS = 'LOCK TABLE spending_freeze IN EXCLUSIVE MODE';

export type FreezeState = Omit<Freeze, 'inFlight' | 'inFlightCount' | 'waiting'>;

/** Stops and restarts all spending in the deployment. */
@Injectable()
export class FreezeService {
  constructor(
    private readonly database: Database,
    private readonly eventStore: EventStore,
    metrics: Metrics,
  ) {
    metrics.gauge('outlay_frozen', '1 while all spending is frozen.', async () =>
      Number((await this.read()).frozen),
    );
  }

  async read(sql: Sql = this.database): Promise<FreezeState> {
    const [row] = await sql.query<{ since: Date; frozen_by: Actor; reason: string | null }>(
      'SELECT since, frozen_by, reason FROM spending_freeze',
    );
    return {
      frozen: row !== undefined,
      since: row?.since.toISOString() ?? null,
      by: row?.frozen_by ?? null,
      reason: row?.reason ?? null,
    };
  }

  set(
    frozen: boolean,
    reason: string | undefined,
    caller: Caller,
    waiting?: Lift,
  ): Promise<Lifted | undefined> {
    return this.database.reserved.transaction(
      async (tx) => {
        if ((await hasRows(tx, 'SELECT FROM spending_freeze')) === frozen) return undefined;
        const lifted = frozen
          ? undefined
          : await liftPayments(tx, this.eventStore, { scope: EVERY_PAYMENT }, waiting, actorOf(caller));
        const type = frozen ? 'spending.frozen' : 'spending.unfrozen';
        await this.eventStore.record(tx, [
          { type, stream: DEPLOYMENT_STREAM, data: { reason, by: actorOf(caller) } },
        ]);
        return lifted;
      },
      { opening: AWAIT_APPROVALS },
    );
  }

  /** Each finding or halt freezes once, so a replay does not undo an admin's decision to go on. */
  async freezeFor(
    tx: Transaction,
    finding: OutlayEvent<'finding.opened' | 'executor.halted'>,
  ): Promise<void> {
    await tx.query(AWAIT_APPROVALS);
    if (await hasRows(tx, 'SELECT FROM freeze_causes WHERE event_id = $1', [finding.id])) return;
    const data = { reason: finding.data.message, by: POLICY_ACTOR };
    await this.eventStore.record(tx, [
      { type: 'spending.frozen', stream: DEPLOYMENT_STREAM, causedBy: finding.id, data },
    ]);
  }
}
