import { Inject, Injectable } from '@nestjs/common';
import { Database, EventStore, readValues, type NewEvent } from '#eventing';
import { PollingWorker, SETTINGS } from '#service';
import { DAY_MS } from '#spending';
import { erasureOf } from '../documents/document-rows.js';
import { idFloor } from '../ids.js';
import { payeeStream } from '../directory/payee-state.js';
import type { PolicySettings } from '../settings.js';
import { UNRELEASED_STATUSES } from '../state/payment-rows.js';
import { lockRoots } from '../state/root-locks.js';
import { POLICY_ACTOR } from '../streams.js';

const BATCH_PAYMENTS = 200;

/** Erases old reasoning, evidence and documents as an admin would, on the record. A payment keeps its text while it is held or scheduled. */
@Injectable()
export class TextRetentionWorker extends PollingWorker {
  constructor(
    @Inject(SETTINGS) private readonly settings: PolicySettings,
    private readonly database: Database,
    private readonly eventStore: EventStore,
  ) {
    super('Erasing old text', settings.textRetentionDays === undefined ? 0 : 60_000);
  }

  protected run(): Promise<boolean> {
    const { textRetentionDays: days = 0 } = this.settings;
    return this.database.transaction(async (tx) => {
      // By the database's clock: a replica whose own is far ahead must not erase early.
      const [clock] = await tx.query<{ now: Date }>('SELECT now()');
      const old = await tx.query<{ id: string; stream: string }>(
        `SELECT id, stream FROM proposal_texts JOIN payments ON id = payment_id
         WHERE payment_id < $1 AND status NOT IN ${UNRELEASED_STATUSES} ORDER BY payment_id LIMIT ${BATCH_PAYMENTS} FOR UPDATE OF proposal_texts SKIP LOCKED`,
        [idFloor('pay', (clock?.now.getTime() ?? 0) - days * DAY_MS)],
      );
      await lockRoots(
        tx,
        this.eventStore,
        old.map(({ stream }) => stream),
      );
      const why = { reason: `Text is kept for ${days} days.`, by: POLICY_ACTOR };
      await this.eventStore.record(
        tx,
        old.map(({ id, stream }): NewEvent => ({
          type: 'evidence.erased',
          stream,
          data: { paymentId: id, ...why },
        })),
      );
      const requests = await tx.query<{ payeeId: string; version: number }>(
        `SELECT payee_id AS "payeeId", max(version) AS version FROM payee_texts JOIN payees ON id = payee_id
         WHERE payee_texts.asked_at < now() - $1 * interval '1 day' AND status <> 'pending' GROUP BY 1 LIMIT ${BATCH_PAYMENTS}`,
        [days],
      );

      await this.eventStore.record(
        tx,
        requests.map((request): NewEvent => ({
          type: 'payee.text-erased',
          stream: payeeStream(request.payeeId),
          data: { ...request, ...why },
        })),
      );
      const documents = await readValues(
        tx,
        `SELECT id FROM documents AS own WHERE added_at < now() - $1 * interval '1 day' AND NOT EXISTS (
           SELECT FROM payments WHERE documents IS NOT NULL AND documents @> jsonb_build_array(jsonb_build_object('id', own.id))
             AND (status IN ${UNRELEASED_STATUSES} OR decided_at >= now() - $1 * interval '1 day'))
         ORDER BY added_at LIMIT ${BATCH_PAYMENTS} FOR UPDATE SKIP LOCKED`,
        [days],
      );
      await this.eventStore.record(
        tx,
        documents.map((id) => erasureOf(id, why)),
      );
      return [old, requests, documents].some(({ length }) => length === BATCH_PAYMENTS);
    });
  }
}
