import { Inject, Injectable } from '@nestjs/common';
import { actorOf, type Actor, type Breach, type Caller, type DomainEvent, type Rule } from '#contracts';
import { Database, EventStore, type NewEvent, type Transaction } from '#eventing';
import { ACCOUNT_CHANGE, billOf, isLasting, recipientOf, type PaymentRow } from '#spending';
import { Problem, SETTINGS, StorageQuotaWorker } from '#service';
import { readEarlierBills } from '../bills/earlier-payments.js';
import { PaymentQueryService } from '../payments/payment-query.service.js';
import { isWithdrawn, readDecidedPayments, type DecidedPayment } from '../payments/payment-view.js';
import { guardKeys, isKeyRevoked, KEY_REVOKED, keyWasRevoked } from '../revoked-keys/revoked-keys.js';
import type { PolicySettings } from '../settings.js';
import { respectFreeze } from '../locks.js';
import { secondsAfter } from '../time.js';
import { Turns } from '../turns.js';
import { approvalEvent, objectionTo } from './approval.js';
import { endHolds, endingOf, lockHolds, rejectionOf } from './ending.js';
import { holdsInBatches, openHoldOf, readHolds, type OpenHold } from './open-hold.js';
import { RecheckService } from './recheck.service.js';
import { SeparationService } from './separation.service.js';

/** What an answer to a hold comes to. With a refusal, the answer was not followed. */
interface Result {
  readonly event?: DomainEvent | NewEvent;
  readonly refusal?: Problem | undefined;
}

/** An approved change of account: the recipients that it leaves, and who asked for it. */
export interface AccountMove {
  readonly recipients: readonly string[];
  readonly askers: readonly Actor[];
}

const MOVED: Breach = {
  rule: 'payee',
  reason: 'changed',
  message: "Its payee's account has changed since it was proposed.",
};

const wasHeldFor = (
  { held: { type, data }, instruction }: OpenHold,
  { recipients, askers }: AccountMove,
): boolean =>
  type === 'payment.held' &&
  (data.concerns ?? []).some(({ reason }) => reason === ACCOUNT_CHANGE.reason) &&
  recipients.includes(recipientOf(instruction)) &&
  askers.some(({ role, name }) => role !== 'agent' || name === data.agent);

const noLongerHeld = ({ status }: PaymentRow): Problem =>
  Problem.conflict(`The payment is ${status}, so it is no longer waiting for an answer.`);

/** Why a person cannot answer this payment by itself. */
function objectionToAnswer({ row }: OpenHold, answer: 'approve' | 'strike'): Problem | undefined {
  if (row.status !== 'held') return noLongerHeld(row);
  if (row.run_id === null) return undefined;
  return Problem.conflict(
    `This is line ${row.run_line} of a run. ${answer === 'approve' ? 'Approve the run' : 'Strike it out'} with POST /v1/runs/${row.run_id}/${answer}.`,
  );
}

/** Payments that wait for a person. */
@Injectable()
export class HoldsService {
  /** By root. Answers under one mandate take its lock in turn anyway. */
  private readonly turns = new Turns(2);

  constructor(
    private readonly database: Database,
    private readonly eventStore: EventStore,
    private readonly recheck: RecheckService,
    private readonly payments: PaymentQueryService,
    private readonly separation: SeparationService,
    private readonly quota: StorageQuotaWorker,
    @Inject(SETTINGS) private readonly settings: PolicySettings,
  ) {}

  async approve(id: string, note: string | undefined, caller: Caller): Promise<void> {
    const row = await this.answer(id, caller, async (tx, hold) => {
      const objection = objectionToAnswer(hold, 'approve');
      if (objection) return { refusal: objection };
      const conflict = await this.separation.conflictOver(tx, caller, hold.row);
      const refusal = conflict === undefined ? objectionTo(caller, hold) : Problem.forbidden(conflict);
      if (refusal) return { refusal };
      const { breaches, context, feeAllowance } = await this.recheck.forApproval(tx, hold);
      const lasting = (await isKeyRevoked(tx, hold.held.data.keyId))
        ? [KEY_REVOKED]
        : breaches.filter(isLasting);
      if (lasting[0])
        return {
          event: endingOf({ hold, breaches: lasting }),
          refusal: Problem.conflict(
            `This payment can no longer be approved. ${lasting[0].message} The payment was rejected and its budget freed.`,
          ),
        };
      if (breaches[0])
        return {
          refusal: Problem.conflict(
            `This payment cannot be approved now. ${breaches[0].message} The payment stays held.`,
          ),
        };
      const { nowMs, listing } = context;
      const deadline = secondsAfter(nowMs, this.settings.approvalSeconds);
      const event = approvalEvent(hold, caller, note, { deadline, listing, nowMs, feeAllowance });
      return { event: { ...event, ...hold.place, time: new Date(nowMs) } };
    });
    if (row.invoice !== null) await this.endDuplicatesOf(row);
  }

  /** One rejection ends it. */
  async reject(id: string, note: string | undefined, caller: Caller): Promise<void> {
    await this.answer(id, caller, (_tx, hold) => {
      const refusal = objectionToAnswer(hold, 'strike');
      return refusal ? { refusal } : { event: rejectionOf(hold.row, { by: actorOf(caller), note }) };
    });
  }

  /** Ends a scheduled payment, or an agent's own hold. An agent's withdrawal may be sent twice. */
  async cancel(id: string, note: string | undefined, caller: Caller): Promise<void> {
    await this.answer(id, caller, (_tx, { row }) =>
      row.status === 'held' && caller.role !== 'agent'
        ? { refusal: Problem.conflict('The payment is held. An approver can reject it.') }
        : { event: rejectionOf(row, { by: actorOf(caller), note }) },
    );
  }

  private async answer(
    id: string,
    caller: Caller,
    rule: (tx: Transaction, hold: OpenHold) => Result | Promise<Result>,
  ): Promise<PaymentRow> {
    const { row } = await this.payments.require(id, caller);
    if (row.verdict === 'DENY' || (row.verdict === 'ALLOW' && !(row.pay_at ?? row.run_id)))
      throw Problem.conflict(`The payment was never held: its verdict is ${row.verdict}.`);
    const refusal = await this.turns.take(row.stream, () =>
      this.database.transaction(async (tx) => {
        if ((await guardKeys(tx, [row.key_id, caller.id])).has(caller.id)) return keyWasRevoked();
        const { lockedAtMs } = await this.eventStore.lock(tx, [row.stream]);
        const [current] = (await readDecidedPayments(tx, 'id', [id])) as [DecidedPayment];
        const hold = openHoldOf(current);
        if (!hold)
          return caller.role === 'agent' && isWithdrawn(current.row) ? undefined : noLongerHeld(current.row);
        const { event, refusal } = expiryOf(hold, lockedAtMs) ?? (await rule(tx, hold));
        const [stored] = await this.eventStore.record(tx, event ? [{ ...event, ...hold.place }] : []);
        if (stored && caller.role === 'agent')
          this.quota.charge(caller.name, Buffer.byteLength(stored.message));
        if (event && event.type !== 'payment.rejected' && event.type !== 'payment.hold-expired')
          await Promise.all([respectFreeze(tx), tx.commit()]);
        return refusal;
      }),
    );
    if (refusal) throw refusal;
    return row;
  }

  /** Ends the holds that a change to these payees has made impossible. One that a crash leaves ends when it is answered. */
  async endForbiddenFor(payeeIds: readonly string[]): Promise<void> {
    for await (const holds of holdsInBatches(this.database, 'payee', payeeIds))
      await this.endForbidden(holds, 'payee');
  }

  /** Ends the holds that waited for these changes, under whichever id. One that a crash leaves keeps its concern. */
  async endHeldFor(moves: readonly AccountMove[]): Promise<void> {
    const recipients = moves.flatMap((move) => move.recipients);
    if (recipients.length === 0) return;
    for await (const holds of holdsInBatches(this.database, 'recipient', recipients)) {
      const rows = holds.filter((hold) => moves.some((move) => wasHeldFor(hold, move))).map(({ row }) => row);
      if (rows.length > 0)
        await this.database.transaction((tx) => endHolds(tx, this.eventStore, rows, MOVED));
    }
  }

  /** As `endForbiddenFor`, for an open AP2 mandate that was revoked. */
  async endUnder(openMandateId: string): Promise<void> {
    for await (const holds of holdsInBatches(this.database, 'ap2_open_id', [openMandateId]))
      await this.endForbidden(holds, 'mandate');
  }

  /** The same for a payment that now pays its invoice: a hold that was approved, or one that was freed and proved paid. */
  async endDuplicatesOf(paid: PaymentRow): Promise<void> {
    const bill = billOf(paid);
    const held = (await readEarlierBills(this.database, [bill]))
      .near(bill)
      .filter(({ id, state }) => state === 'held' && id !== paid.id);
    await this.endForbidden(await readHolds(this.database, 'id', ...held.map(({ id }) => id)), 'amount');
  }

  private async endForbidden(found: readonly OpenHold[], rule: Rule): Promise<void> {
    if (found.length === 0) return;
    await this.database.transaction(async (tx) => {
      const rows = found.map(({ row }) => row);
      const holds = await lockHolds(tx, this.eventStore, rows);
      const rechecked = await this.recheck.all(tx, holds, rule === 'amount');
      const ended = rechecked
        .map(({ hold, breaches }) => ({
          hold,
          breaches: breaches.filter((each) => each.rule === rule && isLasting(each)),
        }))
        .filter(({ breaches }) => breaches.length > 0);
      await this.eventStore.record(tx, ended.map(endingOf));
    });
  }
}

function expiryOf({ held: { type, data }, row }: OpenHold, nowMs: number): Result | undefined {
  if (type !== 'payment.held' || row.status !== 'held' || row.run_id !== null) return undefined;
  const { paymentId, rootId, expiresAt } = data;
  if (nowMs <= Date.parse(expiresAt)) return undefined;
  return {
    event: { type: 'payment.hold-expired', data: { paymentId, rootId } },
    refusal: Problem.conflict(`The hold expired at ${expiresAt}.`),
  };
}
