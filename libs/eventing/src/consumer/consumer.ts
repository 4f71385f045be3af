import { setImmediate as nextTurn } from 'node:timers/promises';
import {
  EVENT_CATALOG,
  eventNameOf,
  readEvent,
  TOPIC_WRITERS,
  upcast,
  type EventType,
  type Fill,
  type Topic,
} from '#contracts';
import type { Database, Sql, Transaction } from '../database/database.js';
import { ASSERT_FIT } from '../database/data-format.js';
import { isDefect } from '../database/failures.js';

import { decodeMessage, type Keyring, type Refusal, type SignedEvent } from '../log/keyring.js';
import { causeOf, type EventingLogger } from '../logger.js';
import { typeIn } from '../log/read.js';
import { advanceOffsets } from '../restore/offsets.js';
import { discardDeadLetters, dueForReplay, storeDeadLetters, type Unreadable } from './dead-letters.js';
import { advanceFill, noteFirstOffset } from './holes.js';
import type { IncomingBatch } from '../transport/transport.js';

export interface EventFilter {
  /** `'any'` passes every signed event as it is stored, even of a type that this release does not know. */
  readonly types: readonly EventType[] | 'any';
  /** Passes over more events before they are parsed and checked, so it must not trust what it reads. */
  readonly mayMatter?: (type: EventType, message: Buffer) => boolean;
}

export interface EventHandler extends EventFilter {
  /**
   * Runs in the transaction that moves the service's offsets past the events. An event can come again, as after a
   * crash, a rewind or a recovery, so one whose effect is already there must change nothing.
   */
  handle(events: readonly SignedEvent[], tx: Transaction): Promise<void>;
}

export interface ConsumerOptions {
  readonly database: Database;
  readonly keyring: Keyring;
  readonly handlers: ReadonlyMap<Topic, EventHandler>;
  readonly logger: EventingLogger;
}

/** Undefined for a message that the handler does not want. */
type Read = SignedEvent | Refusal | undefined;

/** Between two slices, requests are answered and the database's replies are taken. */
const SLICE_MESSAGES = 25;

/** Checks and applies batches of messages. One that cannot be used becomes a dead letter and blocks nothing. */
export class Consumer {
  private readonly checked = new WeakMap<Buffer, Read>();

  constructor(private readonly options: ConsumerOptions) {}

  async consume({ topic, partition, nextOffset, messages, ahead = [] }: IncomingBatch): Promise<void> {
    await this.readAll(topic, messages);
    await Promise.all([
      this.apply(topic, messages, (tx) =>
        Promise.all([
          noteFirstOffset(tx, topic, partition, nextOffset - messages.length),
          advanceOffsets(tx, 'consumed', [{ topic, partition, nextOffset }]),
        ]),
      ),
      this.readAll(topic, ahead),
    ]);
    // Their bytes live as long as the whole fetch does.
    for (const message of messages) this.checked.delete(message);
  }

  private async readAll(topic: Topic, messages: readonly Buffer[]): Promise<Read[]> {
    const unread = messages.filter((message) => !this.checked.has(message));
    const slices: { slice: Buffer[]; decoded: Read[]; checking: Promise<void> | undefined }[] = [];
    // A handler that takes every event has so many signatures to check that it is worth more threads.
    const usesThreads = unread.length > 0 && this.handlerOf(topic).types === 'any';
    while (unread.length > 0) {
      if (slices.length > 0) await nextTurn();
      const slice = unread.splice(0, SLICE_MESSAGES);
      const decoded = slice.map((each) => (this.isPassedOver(topic, each) ? undefined : decodeMessage(each)));
      const checking = usesThreads ? this.options.keyring.checkAhead(decoded) : undefined;
      slices.push({ slice, decoded, checking });
    }
    for (const [nth, { slice, decoded, checking }] of slices.entries()) {
      await Promise.all([checking, nth > 0 && nextTurn()]);
      slice.forEach((message, at) => this.checked.set(message, this.read(topic, decoded[at])));
    }
    return messages.map((message) => this.checked.get(message));
  }

  /** Takes events from their writer's store, and checks them like any others. */
  fill({ topic, fillId, messages, through }: Fill): Promise<void> {
    return this.apply(
      topic,
      messages.map((message) => Buffer.from(message)),
      (tx) => advanceFill(tx, fillId, through),
    );
  }

  /** Says whether any were due. */
  async replayDeadLetters(): Promise<boolean> {
    const due = await dueForReplay(this.options.database);
    for (const { id, topic, message } of due)
      await this.apply(topic, [message], (tx) =>
        Promise.all([tx.query(`SELECT ${ASSERT_FIT}`), discardDeadLetters(tx, [id])]),
      );
    return due.length > 0;
  }

  private async apply(
    topic: Topic,
    messages: readonly Buffer[],
    settle: (tx: Sql) => Promise<unknown>,
  ): Promise<void> {
    const events: SignedEvent[] = [];
    const unreadable: Unreadable[] = [];
    const reads = await this.readAll(topic, messages);
    for (const [at, message] of messages.entries()) {
      const read = reads[at];
      if (read && 'refused' in read)
        unreadable.push({ topic, message, reason: `The message ${read.refused}.` });
      else if (read) events.push(read);
    }

    const commit = (batch: readonly SignedEvent[]): Promise<void> =>
      this.options.database.transaction(async (tx) => {
        await Promise.all([settle(tx), storeDeadLetters(tx, unreadable), this.handle(tx, topic, batch)]);
      });
    try {
      await commit(events);
    } catch (error) {
      if (!isDefect(error)) throw error;
      unreadable.push(...(await this.handleOneByOne(topic, events)));
      await commit([]);
    }
    for (const { reason } of unreadable) this.options.logger.warn({ topic, reason }, 'Set a message aside');
  }

  /** Finds the events that break the handler, so that the rest of their batch can go on. */
  private async handleOneByOne(topic: Topic, events: readonly SignedEvent[]): Promise<Unreadable[]> {
    const failed: Unreadable[] = [];
    for (const event of events) {
      try {
        await this.options.database.transaction((tx) =>
          Promise.all([tx.query(`SELECT ${ASSERT_FIT}`), this.handle(tx, topic, [event])]),
        );
      } catch (error) {
        if (!isDefect(error)) throw error;
        failed.push({
          topic,
          message: Buffer.from(event.message),
          reason: `It could not be applied: ${causeOf(error)}`,
        });
      }
    }
    return failed;
  }

  private async handle(tx: Transaction, topic: Topic, events: readonly SignedEvent[]): Promise<void> {
    if (events.length === 0) return;
    const handler = this.handlerOf(topic);
    const fresh = [...new Map(events.map((each) => [each.event.id, each])).values()];
    await handler.handle(
      handler.types === 'any' ? fresh : fresh.map((each) => ({ ...each, event: upcast(each.event) })),
      tx,
    );
  }

  private handlerOf(topic: Topic): EventHandler {
    const handler = this.options.handlers.get(topic);
    if (!handler) throw new Error(`Nothing handles the topic ${topic}`);
    return handler;
  }

  /** Most of a busy topic is passed over unparsed. */
  private isPassedOver(topic: Topic, message: Buffer): boolean {
    const { types, mayMatter } = this.handlerOf(topic);
    if (types === 'any') return false;
    const type = typeIn(message.toString('latin1', Math.max(0, message.length - 300)));
    const name = eventNameOf(type);
    return name !== undefined && (this.isUnwanted(topic, type) || mayMatter?.(name, message) === false);
  }

  /** A type that is unknown, or on the wrong topic, is not passed over: it becomes a dead letter. */
  private isUnwanted(topic: Topic, type: string): boolean {
    const { types } = this.handlerOf(topic);
    const entry = EVENT_CATALOG.get(type);
    return entry?.topics.includes(topic) === true && types !== 'any' && !types.includes(entry.name);
  }

  /** The signature is checked before the id is believed: a forgery must not shadow the real event. */
  private read(topic: Topic, decoded: Read): Read {
    if (!decoded || 'refused' in decoded) return decoded;
    const { types } = this.handlerOf(topic);
    const entry = EVENT_CATALOG.get(decoded.event.type);
    if (entry && !entry.topics.includes(topic))
      return { refused: `has a type that does not belong on ${topic}` };
    if (this.isUnwanted(topic, decoded.event.type)) return undefined;
    const refusal = this.options.keyring.check(decoded, TOPIC_WRITERS[topic]);
    if (refusal || types === 'any') return refusal ?? decoded;
    const read = readEvent(decoded.event);
    if (read === 'newer')
      return {
        refused: 'has a type or term that this release does not know; it is replayed after an upgrade',
      };
    return read === 'unreadable' ? { refused: 'has data that does not fit its type' } : decoded;
  }
}
