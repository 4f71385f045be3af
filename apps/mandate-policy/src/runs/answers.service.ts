import { Injectable } from '@nestjs/common';
import {
  actorOf,
  isUnreleased,
  type BodyOf,
  type Caller,
  type INTERNAL_ROUTES,
  type ROUTES,
} from '#contracts';
import { Database, EventStore, readClockMs, type Transaction } from '#eventing';
import { Problem } from '#service';
import { isLasting, tiersAbove, unmetTiers, type MandateRecord, type PaymentRow } from '#spending';
import { objectionTo, reviewBy } from '../holds/approval.js';
import { rejectionOf } from '../holds/ending.js';
import { SeparationService } from '../holds/separation.service.js';
import { respectFreeze } from '../locks.js';
import { InForceService } from '../mandates/in-force.service.js';
import { MandateRepository } from '../mandates/mandate.repository.js';
import { guardKeys, keyWasRevoked } from '../revoked-keys/revoked-keys.js';
import { POLICY_ACTOR } from '../streams.js';
import { Turns } from '../turns.js';
import { EndingService } from './ending.service.js';
import { sumUnreleased, UNRELEASED_ITEMS } from './items.js';
import { readRun, requireRun, type StoredRun } from './run-rows.js';
import { isOpen, summaryOf } from './run-state.js';
import { statusOf } from './run-view.js';
import { RunsWorker } from './runs.worker.js';
import { readRunRuleInput } from './run-rule-input.js';

type Item = Pick<PaymentRow, 'id' | 'stream' | 'status' | 'run_id' | 'run_line'>;
/** With a problem, the answer was not followed, but what was recorded is kept. */
type Answer = (tx: Transaction, run: StoredRun) => Promise<Problem | void>;

/** What people, and a run's own agent, can do to a run as a whole. */
@Injectable()
export class AnswersService {
  /** By root. Answers under one mandate take its lock in turn anyway. */
  private readonly turns = new Turns(2);

  constructor(
    private readonly database: Database,
    private readonly eventStore: EventStore,
    private readonly mandates: MandateRepository,
    private readonly inForce: InForceService,
    private readonly separation: SeparationService,
    private readonly endings: EndingService,
    private readonly worker: RunsWorker,
  ) {}

  /** A line that has ended already is passed over, so that the call can be sent twice. */
  strike(id: string, { lines, note }: BodyOf<typeof ROUTES.runs.strike>, caller: Caller): Promise<void> {
    return this.whileHeld(id, caller, async (tx, run) => {
      if (run.given.length > 0)
        return Problem.conflict(
          'The run has an approval, which is for exactly these items. To leave any out, reject it and send the rest as a new run.',
        );
      const items = await tx.query<Item>(
        'SELECT id, stream, status, run_id, run_line FROM payments WHERE run_id = $1 AND run_line = ANY($2::bigint[]) ORDER BY run_line',
        [id, lines],
      );
      const unknown = lines.filter((line) => !items.some(({ run_line }) => run_line === line));
      if (unknown.length > 0)
        return Problem.invalidField(
          'lines',
          `has ${unknown.slice(0, 20).join(', ')}, which the run does not; nothing was struck out`,
        );
      const open = items.filter(({ status }) => isUnreleased(status));
      await this.eventStore.record(
        tx,
        open.map((item) => rejectionOf(item, { by: actorOf(caller), note })),
      );
    });
  }

  async approve(id: string, body: BodyOf<typeof INTERNAL_ROUTES.approveRun>, caller: Caller): Promise<void> {
    const { stream, by } = await requireRun(this.database, id, caller);
    // Before the lock, since it may read thousands of payees. Items only ever leave a run.
    const conflict = await this.separation.conflictOverAll(
      this.database,
      caller,
      stream,
      { ...by, part: 'proposed this run' },
      () =>
        this.database.query(
          `SELECT DISTINCT payee, recipient FROM ${UNRELEASED_ITEMS} AND capture_id IS NULL`,
          [id],
        ),
    );
    await this.whileHeld(id, caller, (tx, run) =>
      conflict === undefined
        ? this.addApproval(tx, run, body, caller)
        : Promise.resolve(Problem.forbidden(conflict)),
    );
  }

  async reject(id: string, note: string | undefined, caller: Caller): Promise<void> {
    const review = { by: actorOf(caller), note };
    await this.whileHeld(id, caller, (tx, run) => this.endings.end(tx, run, { status: 'rejected', review }));
    await this.endings.freeAll(id);
  }

  /** It may be sent twice. Its items that wait are freed afterwards. */
  stop(id: string, note: string | undefined, caller: Caller): Promise<void> {
    return this.answer(id, caller, async (tx, run) => {
      if (run.status === 'stopped') return undefined;
      if (!isOpen(run))
        return Problem.conflict(`The run is ${run.status}, so nothing of it is left to stop.`);
      return this.endings.end(tx, run, { status: 'stopped', review: { by: actorOf(caller), note } });
    });
  }

  private async addApproval(
    tx: Transaction,
    run: StoredRun,
    { note, itemsHash: reviewed, confirmShortfall, cover }: BodyOf<typeof INTERNAL_ROUTES.approveRun>,
    caller: Caller,
  ): Promise<Problem | undefined> {
    const named = (await this.mandates.find([run.mandateId], tx)).get(run.mandateId) as MandateRecord;
    const { links, breaches } = await readRunRuleInput(
      tx,
      this.inForce,
      { ...named, isByName: named.terms.name !== undefined },
      run,
    );
    const lasting = breaches.find(isLasting);
    if (lasting) {
      await this.endings.end(tx, run, {
        status: 'stopped',
        review: { by: POLICY_ACTOR },
        message: lasting.message,
      });
      return Problem.conflict(`This run can no longer be approved, and was stopped. ${lasting.message}`);
    }
    const { cents, count, total, itemsHash } = await sumUnreleased(tx, run);
    const tiers = tiersAbove(links, cents, run.tiers);
    const objection = objectionTo(caller, { tiers, given: run.given }, 'run');
    if (objection) return objection;
    if (breaches[0])
      return Problem.conflict(`This run cannot be approved now, and stays held. ${breaches[0].message}`);
    if (count === 0) return Problem.conflict('No item of this run is left to approve. Reject it.');
    if (reviewed !== undefined && reviewed !== itemsHash)
      return new Problem(
        409,
        'run-changed',
        'The items have changed since you read the run. Review it again.',
      );
    if (cover.isCovered === false && !confirmShortfall)
      return new Problem(
        409,
        'balance-short',
        `${cover.message} Add money, or approve it with confirmShortfall.`,
      );
    const review = reviewBy(caller, note, tiers);
    const isLast = unmetTiers(tiers, [...run.given, review]).length === 0;
    const shortfall = (cover.isCovered === false && cover.shortfall) || undefined;
    const data = { ...summaryOf(run), count, total, review, itemsHash, tiers, isLast, shortfall };
    await this.eventStore.record(tx, [{ type: 'run.approved', stream: run.stream, data }]);
    await Promise.all([respectFreeze(tx), tx.commit()]);
    return undefined;
  }

  private whileHeld(id: string, caller: Caller, answer: Answer): Promise<void> {
    return this.answer(id, caller, async (tx, run) => {
      if (run.status !== 'held')
        return Problem.conflict(`The run is ${statusOf(run)}, so it is not waiting for an answer.`);
      if ((await readClockMs(tx)) <= Date.parse(run.expiresAt ?? '')) return answer(tx, run);
      await this.endings.end(tx, run, { status: 'expired', review: { by: POLICY_ACTOR } });
      return Problem.conflict(`The run expired at ${run.expiresAt}.`);
    });
  }

  private async answer(id: string, caller: Caller, answer: Answer): Promise<void> {
    const { stream } = await requireRun(this.database, id, caller);
    const refusal = await this.turns.take(stream, () =>
      this.database.transaction(async (tx) => {
        if ((await guardKeys(tx, [caller.id])).has(caller.id)) return keyWasRevoked();
        await this.eventStore.lock(tx, [stream]);
        return answer(tx, await readRun(tx, id));
      }),
    );
    this.worker.wake();
    if (refusal) throw refusal;
  }
}
