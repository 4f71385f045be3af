import { randomBytes } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import {
  PERMIT_MS,
  readEvent,
  type Actor,
  type OutlayEvent,
  type StopsRead,
  type StopUpdate,
} from '#contracts';
import { ASSERT_FIT, Database, EventStore, Keyring, type Sql, type Transaction } from '#eventing';
import { Problem } from '#service';
import { DispatchWorker } from '../dispatch/dispatch.worker.js';
import { forgetWaits, readDirectives, saveDirectives } from '../executions/directives.repository.js';
import { EXECUTOR_STREAM, openHalt } from '../executions/halts.repository.js';
import { wake } from '../executions/work.repository.js';
import { batchPrefixOf } from '../rules/batch-ids.js';
import { evolveDirective, type DirectiveEvent } from '../rules/directive.js';

const STREAM = 'deployment';

interface Row {
  readonly position: number;
  readonly eventId: string | null;
  readonly at: Date;
  readonly hasPermit: boolean;
}

async function readRow(sql: Sql, lock = ''): Promise<Row> {
  const [row] = await sql.query<Row>(
    `SELECT stop_position::float8 AS position, stop_event_id AS "eventId", now() AS at, permitted_until > now() AS "hasPermit"
     FROM payout_state WHERE ${ASSERT_FIT} ${lock}`,
  );
  return row as Row;
}

const readOf = ({ position, eventId, at }: Row): StopsRead => ({
  cursor: { position, eventId },
  at: at.toISOString(),
});

const isDirective = (event: OutlayEvent): event is OutlayEvent<DirectiveEvent['type']> =>
  event.type.startsWith('sending.');

/** Applies `mandate-policy`'s signed stream of stops, which the gateway carries here, and holds the permit to send. */
@Injectable()
export class StopsService {
  constructor(
    private readonly database: Database,
    private readonly eventStore: EventStore,
    private readonly keyring: Keyring,
    private readonly dispatcher: DispatchWorker,
  ) {}

  async read(): Promise<StopsRead> {
    return readOf(await readRow(this.database));
  }

  /** A page that another gateway's has overtaken is left aside, and the answer says where to go on from. */
  update({ after, askedAt, messages, isComplete }: StopUpdate): Promise<StopsRead> {
    const events = messages.map((message) => this.verified(message));
    const first = events[0]?.streamposition === 1 ? 1 : after.position + 1;
    if (events.some(({ streamposition }, nth) => streamposition !== first + nth))
      throw Problem.invalidField('messages', 'must follow the cursor without a gap');
    return this.database.transaction(async (tx) => {
      const before = await readRow(tx, 'FOR UPDATE');
      if (before.eventId !== after.eventId) return readOf(before);
      const last = events.at(-1);
      if (last) await this.apply(tx, events, last, first <= before.position);
      if (isComplete)
        await tx.query(
          `UPDATE payout_state SET permitted_until = greatest(permitted_until, least($1, now()) + interval '${PERMIT_MS} milliseconds')`,
          [askedAt],
        );
      if (last || !before.hasPermit) tx.afterCommit(() => this.dispatcher.wake());
      return readOf(last ? { ...before, position: last.streamposition, eventId: last.id } : before);
    });
  }

  private verified(message: string): OutlayEvent {
    const opened = this.keyring.open(message, 'mandate-policy');
    if ('refused' in opened) throw Problem.invalidField('messages', `has one that ${opened.refused}`);
    const event = readEvent(opened.event);
    if (typeof event === 'object' && event.streamid === STREAM) return event;
    throw Problem.invalidField('messages', 'has one that is not a known event of the stream of stops');
  }

  /** `isStartingOver` means that `mandate-policy` was restored, and no longer has the events that were read before. */
  private async apply(
    tx: Transaction,
    events: readonly OutlayEvent[],
    last: OutlayEvent,
    isStartingOver: boolean,
  ): Promise<void> {
    if (isStartingOver)
      await Promise.all([forgetWaits(tx), tx.query('UPDATE payout_state SET is_frozen = false')]);
    const directing = events.filter(isDirective);
    const directives = await readDirectives(
      tx,
      directing.flatMap(({ data }) => data.paymentIds),
    );
    for (const event of directing)
      for (const id of event.data.paymentIds)
        directives.set(id, evolveDirective(directives.get(id) ?? {}, event));
    await saveDirectives(tx, directives);
    for (const event of events) {
      if (event.type === 'spending.frozen') await this.freeze(tx, event.causationid);
      if (event.type === 'spending.unfrozen') await this.unfreeze(tx, event.id, event.data.by);
    }
    await wake(
      tx,
      isStartingOver || events.some(({ type }) => type === 'spending.unfrozen')
        ? 'all'
        : [...directives.keys()],
    );
    await tx.query(
      'UPDATE payout_state SET stop_position = $1, stop_event_id = $2, quiet_at = permitted_until',
      [last.streamposition, last.id],
    );
  }

  private async freeze(tx: Sql, causeId: string | undefined): Promise<void> {
    await tx.query(
      'UPDATE payout_state SET is_frozen = true, frozen_for = coalesce((SELECT event_id FROM halts WHERE event_id = $1), frozen_for)',
      [causeId],
    );
  }

  /** Only the lifting of the freeze that a halt caused ends that halt. The numbers that PayPal has taken are left behind. */
  private async unfreeze(tx: Transaction, causedBy: string, by: Actor): Promise<void> {
    const [row] = await tx.query<{ frozen_for: string | null }>(
      'UPDATE payout_state SET is_frozen = false RETURNING frozen_for',
    );
    if (row?.frozen_for !== (await openHalt(tx))) return;
    const data = { batchPrefix: batchPrefixOf(randomBytes(8).toString('hex')), by };
    await this.eventStore.record(tx, [{ type: 'executor.resumed', stream: EXECUTOR_STREAM, causedBy, data }]);
  }
}
