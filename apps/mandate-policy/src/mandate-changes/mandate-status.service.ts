import { Injectable } from '@nestjs/common';
import { actorOf, type Breach, type Caller, type LiftBody, type Lifted, type Stopped } from '#contracts';
import { Database, EventStore } from '#eventing';
import { Problem } from '#service';
import type { MandateRecord } from '#spending';
import { endingOf, NOTHING_STOPPED, stoppedHolds } from '../holds/ending.js';
import { readHolds } from '../holds/open-hold.js';
import { underMandate } from '../state/scopes.js';
import { liftPayments, stopPayments } from '../stops/stopping.js';
import { InForceService } from '../mandates/in-force.service.js';
import { MandateRepository } from '../mandates/mandate.repository.js';

const CHANGES = {
  revoke: { status: 'revoked', type: 'mandate.revoked' },
  pause: { status: 'paused', type: 'mandate.paused' },
  resume: { status: 'active', type: 'mandate.resumed' },
} as const;

const REVOKED: Breach = { rule: 'mandate', reason: 'revoked', message: 'Its mandate was revoked.' };

export type StatusChange = keyof typeof CHANGES;

/** Decisions commit under the same lock, so once one of these has committed no replica approves against it. */
@Injectable()
export class MandateStatusService {
  constructor(
    private readonly database: Database,
    private readonly eventStore: EventStore,
    private readonly mandates: MandateRepository,
    private readonly inForce: InForceService,
  ) {}

  async change(
    id: string,
    change: StatusChange,
    { reason, waiting }: LiftBody,
    caller: Caller,
  ): Promise<{ mandate: MandateRecord; stopped?: Stopped; lifted?: Lifted }> {
    const named = await this.mandates.require(id, caller);
    const { status, type } = CHANGES[change];
    return this.database.transaction(async (tx) => {
      await this.eventStore.lock(tx, [named.rootId]);
      const { state, of } = await this.inForce.read(tx, [named]);
      const mandate = of(named);
      const current = state.standing(mandate).status;
      if (current === status) return { mandate };
      if (current === 'revoked') throw Problem.conflict('The mandate is revoked, and revoking is final.');
      // Answering 200 would let an admin believe that spending had stopped.
      if (current === 'superseded')
        throw Problem.conflict(
          `The mandate was amended, and ${state.successor(mandate)} took its place. Use that id.`,
        );
      const data = { mandateId: mandate.id, rootId: mandate.rootId, reason, by: actorOf(caller) };
      const ended = (change === 'revoke' ? await readHolds(tx, 'stream', mandate.rootId) : [])
        .filter(({ row }) => row.budget_ids.includes(mandate.budgetId))
        .map((hold) => ({ hold, breaches: [{ ...REVOKED, mandateId: mandate.id }] }));
      await this.eventStore.record(tx, [{ type, stream: mandate.rootId, data }, ...ended.map(endingOf)]);
      if (change === 'resume') {
        const under = { scope: underMandate(mandate.id), mandateId: mandate.id, budgetId: mandate.budgetId };
        return { mandate, lifted: await liftPayments(tx, this.eventStore, under, waiting, data.by) };
      }
      await stopPayments(
        tx,
        this.eventStore,
        change === 'pause' ? 'pause' : 'revocation',
        mandate.id,
        data.by,
      );
      return {
        mandate,
        stopped: change === 'revoke' ? { ...NOTHING_STOPPED, ...stoppedHolds(ended) } : undefined,
      };
    });
  }
}
