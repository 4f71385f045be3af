import { Inject, Injectable } from '@nestjs/common';
import { actorOf, type Caller, type Fact, type OutlayEvent, type Review } from '#contracts';
import { Database, Journal, type Draft } from '#eventing';
import { recheck } from '#mandate-rules';
import { Problem, SETTINGS, Workers } from '#service';
import { readPaymentRows } from '../books/payment-row.js';
import { secondsAfter } from '../decisions/decision-facts.js';
import { Directory, type Entry } from '../mandates/directory.js';
import { RESPECT_FREEZE, Standing } from '../mandates/standing.js';
import type { PolicySettings } from '../settings.js';
import { PaymentReader } from './payment-reader.js';

type Held = OutlayEvent<'outlay.payment.held.v1'>;

/** What an approver's answer comes to. With a refusal, the answer was not followed. */
interface Ruling {
  readonly fact?: Fact;
  readonly refusal?: string;
}

const EXPIRY_BATCH = 200;
/** These can pass, so the hold waits. */
const PASSING_REASONS = ['paused', 'frozen', 'not_started'];

/** Payments that wait for a person. Nothing has been sent for them, so a timer may free them. */
@Injectable()
export class Holds {
  constructor(
    private readonly database: Database,
    private readonly journal: Journal,
    private readonly directory: Directory,
    private readonly payments: PaymentReader,
    workers: Workers,
    @Inject(SETTINGS) private readonly settings: PolicySettings,
  ) {
    workers.every('Expiring holds', 1_000, () => this.expireOverdue());
  }

  async review(id: string, approved: boolean, note: string | undefined, caller: Caller): Promise<void> {
    const { row, decision } = await this.payments.require(id, caller);
    const held = decision.event;
    if (held.type !== 'outlay.payment.held.v1')
      throw Problem.conflict(`The payment was never held: its verdict is ${row.verdict}.`);
    const entry = await this.directory.require(row.mandate_id, caller);
    const review = { by: actorOf(caller), note };
    const refusal = await this.database.transaction(
      async (tx) => {
        await this.journal.lock(tx, [row.stream]);
        const [current] = await readPaymentRows(tx, [id]);
        if (current?.status !== 'held')
          return `The payment is ${current?.status}, so it is no longer waiting for an answer.`;
        const ruling = this.rule(held, entry, await Standing.read(tx, [entry]), approved, review);
        const place = { stream: row.stream, causedBy: held.id, traceparent: held.traceparent };
        if (ruling.fact) await this.journal.record(tx, [{ ...ruling.fact, ...place }]);
        return ruling.refusal;
      },
      { opening: RESPECT_FREEZE },
    );
    if (refusal !== undefined) throw Problem.conflict(refusal);
  }

  /** The approval repeats the held instruction, so it can only ever be for that exact payment. */
  private rule(held: Held, entry: Entry, standing: Standing, approved: boolean, review: Review): Ruling {
    const { expiresAt, approvalAbove: _threshold, ...reservation } = held.data;
    const payment = { paymentId: reservation.paymentId, rootId: reservation.rootId };
    const { nowMs, frozen } = standing;
    if (nowMs > Date.parse(expiresAt)) {
      return {
        fact: { type: 'outlay.payment.hold-expired.v1', data: payment },
        refusal: `The hold expired at ${expiresAt}.`,
      };
    }
    if (!approved) return { fact: { type: 'outlay.payment.rejected.v1', data: { ...payment, review } } };
    const breaches = recheck(standing.links(entry), reservation.proposal, { nowMs, frozen });
    const lasting = breaches.filter(({ reason }) => !PASSING_REASONS.includes(reason));
    if (lasting[0]) {
      const fact: Fact = {
        type: 'outlay.payment.rejected.v1',
        data: { ...payment, review, breaches: lasting },
      };
      return { fact, refusal: `${lasting[0].message} The payment was rejected and its budget freed.` };
    }
    if (breaches[0]) return { refusal: `${breaches[0].message} The payment stays held.` };
    const deadline = secondsAfter(nowMs, this.settings.approvalSeconds);
    return { fact: { type: 'outlay.payment.approved.v1', data: { ...reservation, deadline, review } } };
  }

  private async expireOverdue(): Promise<boolean> {
    const overdue = await this.database.query<{ id: string; stream: string }>(
      `SELECT id, stream FROM payments WHERE status = 'held' AND hold_expires_at < to_timestamp($1) LIMIT ${EXPIRY_BATCH}`,
      [Date.now() / 1_000],
    );
    if (overdue.length === 0) return false;
    await this.database.transaction(async (tx) => {
      await this.journal.lock(
        tx,
        overdue.map(({ stream }) => stream),
      );
      const drafts = (
        await readPaymentRows(
          tx,
          overdue.map(({ id }) => id),
        )
      )
        .filter(({ status }) => status === 'held')
        .map(({ id, stream }): Draft => ({
          type: 'outlay.payment.hold-expired.v1',
          stream,
          data: { paymentId: id, rootId: stream },
        }));
      await this.journal.record(tx, drafts);
    });
    return true;
  }
}
