import { Inject, Injectable } from '@nestjs/common';
import type { Breach } from '#contracts';
import { Database, EventStore, type NewEvent, type Sql, type Transaction } from '#eventing';
import { SETTINGS } from '#service';
import {
  charge,
  chargeOf,
  needsOneApprover,
  rootOf,
  type MandateRecord,
  type PaymentRow,
  type RuleContext,
} from '#spending';
import { recordOfListing } from '../decisions/decision-events.js';
import { DecisionWriter } from '../decisions/writer.js';
import { judgeHold } from '../holds/amended-hold.js';
import { reservationOf } from '../holds/approval.js';
import { endingOf } from '../holds/ending.js';
import { readHolds, type OpenHold } from '../holds/open-hold.js';
import { rechecked, RecheckService, type HoldSubject } from '../holds/recheck.service.js';
import { respectFreeze } from '../locks.js';
import { MandateRepository } from '../mandates/mandate.repository.js';
import { guardKeys } from '../revoked-keys/revoked-keys.js';
import type { PolicySettings } from '../settings.js';
import { readPaymentRows } from '../state/payment-rows.js';
import type { StoredState } from '../state/stored-state.js';
import { secondsAfter } from '../time.js';

/** Other agents may wait for a shared budget's lock meanwhile. */
export const RELEASED_AT_ONCE = 100;

export const KEY_GONE: Breach = {
  rule: 'mandate',
  reason: 'key_revoked',
  message: 'A key that proposed or approved it was revoked.',
};
export const DROPPED: Breach = {
  rule: 'mandate',
  reason: 'dropped',
  message: 'Its time had come, and it was dropped when a pause or a freeze was lifted.',
};
const CHANGING: Breach = {
  rule: 'payee',
  reason: 'changing',
  message: "When its time came, a change of its payee's account was waiting for approval.",
};

const keysOf = ({ key_id: keyId, approvals }: PaymentRow): string[] => [
  keyId,
  ...(approvals?.given ?? []).map(({ by }) => by.id),
];

/** A person who approved the payment in spite of an open change has decided that already. */
const isNewlyChanging = ({ held }: OpenHold, { account }: RuleContext): boolean =>
  account?.isChanging === true &&
  !(held.type === 'payment.held' && held.data.concerns?.some(({ reason }) => reason === 'account_change'));

/** Gives whether a payment was due at the last drop that concerned it. */
async function readDrops(sql: Sql): Promise<(row: PaymentRow) => boolean> {
  const drops = await sql.query<{ id: string; at: Date }>(
    'SELECT budget_id AS id, dropped_at AS at FROM schedule_drops',
  );
  return ({ budget_ids: ids, decided_at, approved_at, pay_at }) =>
    drops.some(
      ({ id, at }) =>
        (id === '' || ids.includes(id)) &&
        [decided_at, approved_at, pay_at].every((time) => !time || new Date(time) <= at),
    );
}

/** Judges scheduled payments again when their time has come, and only then tells the executor. */
@Injectable()
export class ReleaseService {
  constructor(
    private readonly database: Database,
    private readonly eventStore: EventStore,
    private readonly recheck: RecheckService,
    private readonly mandates: MandateRepository,
    private readonly writer: DecisionWriter,
    @Inject(SETTINGS) private readonly settings: PolicySettings,
  ) {}

  /** Says how many it released or ended. `mayGo` is asked once the root is locked. */
  async release(
    rootId: string,
    ids: readonly string[],
    mayGo?: (tx: Transaction) => Promise<boolean>,
  ): Promise<number> {
    const keyIds = (await readPaymentRows(this.database, ids)).flatMap(keysOf);
    const work = async (tx: Transaction): Promise<number> => {
      const [revoked] = await Promise.all([guardKeys(tx, keyIds), this.eventStore.lock(tx, [rootId])]);
      if (mayGo && !(await mayGo(tx))) return 0;
      const holds = (await readHolds(tx, 'id', ...ids))
        .filter(({ row }) => row.status === 'scheduled')
        .reverse();
      if (holds.length === 0) return 0;
      const { subjects, state } = await this.recheck.read(tx, holds, true);
      // After the freeze was read, so that whoever sees it lifted sees its drop too.
      const wasDropped = await readDrops(tx);
      const events: NewEvent[] = [];
      for (const subject of subjects) {
        const { row } = subject.hold;
        const stop = keysOf(row).some((id) => revoked.has(id)) ? KEY_GONE : wasDropped(row) && DROPPED;
        events.push(
          ...(stop ? [endingOf({ ...subject, breaches: [stop] })] : await this.judge(tx, state, subject)),
        );
      }
      await this.eventStore.record(tx, events);
      if (events.some(({ type }) => type === 'payment.approved'))
        await Promise.all([respectFreeze(tx), tx.commit()]);
      return events.length;
    };
    return this.writer.givingWay(() => this.database.transaction(work, { reusePlans: true }));
  }

  /** It goes on waiting only for a pause or the freeze, which people know to be holding payments back. */
  private async judge(sql: Sql, state: StoredState, subject: HoldSubject): Promise<NewEvent[]> {
    const { hold, breaches, context } = rechecked(subject, state);
    const { row } = hold;
    if (
      subject.payAtMs !== undefined ||
      breaches.some(({ reason }) => reason === 'paused' || reason === 'frozen')
    )
      return [];
    if (isNewlyChanging(hold, context)) breaches.push(CHANGING);
    if (breaches.length > 0) return [endingOf({ hold, breaches })];
    // An amendment judges single payments at once, and leaves the items of runs until now.
    if (row.run_id === null || row.version_id === rootOf(subject.mandate).id)
      return [this.approvalOf(hold, context)];
    const versionId = row.version_id ?? '';
    const before = (await this.mandates.find([versionId], sql)).get(versionId) as MandateRecord;
    charge(state, chargeOf(row), -1);
    const judged = await judgeHold(sql, state, before.terms, subject);
    if ('breaches' in judged) return [endingOf({ hold, ...judged })];
    charge(state, chargeOf(judged.row), 1);
    return [...judged.events, this.approvalOf(hold, context)];
  }

  private approvalOf(hold: OpenHold, { nowMs, listing }: RuleContext): NewEvent {
    const { given, tiers, place } = hold;
    const last = given.at(-1);
    const data = {
      ...reservationOf(hold),
      listing: recordOfListing(listing, nowMs),
      deadline: secondsAfter(nowMs, this.settings.approvalSeconds),
      review: last && { by: last.by, note: last.note, groups: last.groups },
      approvers: last && !tiers.every(needsOneApprover) ? given.map(({ by }) => by) : undefined,
    };
    return { type: 'payment.approved', data, ...place, time: new Date(nowMs) };
  }
}
