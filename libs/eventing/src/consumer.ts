import { EVENT_CATALOG, TOPIC_WRITERS, type CloudEvent, type EventType, type Topic } from '#contracts';
import type { Database, Sql, Transaction } from './database/database.js';
import { isDefect } from './database/failures.js';
import type { StoredEvent } from './journal.js';
import { decodeMessage, type Keyring, type Refusal } from './keyring.js';
import { causeOf, type EventingLogger } from './logger.js';
import { advanceMarks } from './marks.js';
import { discardSetAside, requestedReplays, setAside, type Unreadable } from './set-aside.js';
import type { IncomingBatch } from './transport/transport.js';

export interface EventHandler {
  /**
   * Runs in the transaction that marks the events as seen. They come once each, except after a recovery or a replay
   * older than the inbox, so an event whose effect is already there must change nothing.
   */
  handle(tx: Transaction, events: readonly StoredEvent[]): Promise<void>;
}

export interface Interest {
  readonly topics: readonly Topic[];
  /** `'any'` passes every signed event with its data unchecked, even of a type that this release does not know. */
  readonly types: readonly EventType[] | 'any';
  /** Passes over more events before their signature is checked, so it must not trust what it reads. */
  readonly mayMatter?: (event: CloudEvent) => boolean;
}

export interface ConsumerOptions {
  readonly database: Database;
  readonly keyring: Keyring;
  readonly interest: Interest;
  readonly handler: EventHandler;
  readonly logger: EventingLogger;
}

const INBOX_DAYS = 30;
const CLOSING_TYPE = /,"type":"([\w.-]+)"\},"kid":"[\w-]+","signature":"[\w-]+"\}$/;

/** Checks, deduplicates and applies batches of messages. One that cannot be used is set aside and blocks nothing. */
export class Consumer {
  constructor(private readonly options: ConsumerOptions) {}

  async consume({ topic, partition, nextOffset, messages }: IncomingBatch): Promise<void> {
    await this.apply(topic, messages, (tx) =>
      advanceMarks(tx, 'consumed', [{ topic, partition, nextOffset }]),
    );
  }

  /** Tries again the set-aside messages that an operator asked for; says whether there were any. */
  async replayRequested(): Promise<boolean> {
    const requested = await requestedReplays(this.options.database);
    for (const { id, topic, message } of requested)
      await this.apply(topic, [message], (tx) => discardSetAside(tx, [id]));
    return requested.length > 0;
  }

  async pruneInbox(): Promise<void> {
    await this.options.database.query(`DELETE FROM inbox WHERE received_at < now() - $1 * interval '1 day'`, [
      INBOX_DAYS,
    ]);
  }

  private async apply(
    topic: Topic,
    messages: readonly Buffer[],
    settle: (tx: Sql) => Promise<unknown>,
  ): Promise<void> {
    const events: StoredEvent[] = [];
    const unreadable: Unreadable[] = [];
    const wanted = messages.filter((message) => !this.isOfOtherType(topic, message));
    const reads = await Promise.all(wanted.map((message) => this.read(topic, message)));
    for (const [at, message] of wanted.entries()) {
      const read = reads[at];
      if (read && 'refused' in read)
        unreadable.push({ topic, message, reason: `The message ${read.refused}.` });
      else if (read) events.push(read);
    }
    if (events.length + unreadable.length === 0) return void (await settle(this.options.database));
    const commit = (batch: readonly StoredEvent[]): Promise<void> =>
      this.options.database.transaction(async (tx) => {
        await Promise.all([settle(tx), setAside(tx, unreadable), this.handleUnseen(tx, batch)]);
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
  private async handleOneByOne(topic: Topic, events: readonly StoredEvent[]): Promise<Unreadable[]> {
    const failed: Unreadable[] = [];
    for (const event of events) {
      try {
        await this.options.database.transaction((tx) => this.handleUnseen(tx, [event]));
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

  private async handleUnseen(tx: Transaction, events: readonly StoredEvent[]): Promise<void> {
    if (events.length === 0) return;
    const rows = await tx.query<{ event_id: string }>(
      `INSERT INTO inbox (event_id) SELECT unnest($1::uuid[]) WHERE assert_fit() ORDER BY 1
       ON CONFLICT DO NOTHING RETURNING event_id`,
      [events.map(({ event }) => event.id)],
    );
    const unseen = new Set(rows.map((row) => row.event_id));
    // Deleting as we go also drops a second copy within the batch.
    const fresh = events.filter(({ event }) => unseen.delete(event.id));
    if (fresh.length > 0) await this.options.handler.handle(tx, fresh);
  }

  /** Canonical JSON puts the type last, so most of a busy topic can be passed over unparsed. */
  private isOfOtherType(topic: Topic, message: Buffer): boolean {
    const { types } = this.options.interest;
    if (types === 'any') return false;
    const type = CLOSING_TYPE.exec(message.toString('latin1', Math.max(0, message.length - 300)))?.[1] ?? '';
    return EVENT_CATALOG.get(type)?.topics.includes(topic) === true && !types.includes(type as EventType);
  }

  /** The signature is checked before the id is believed: a forgery must not shadow the real event. */
  private async read(topic: Topic, message: Buffer): Promise<StoredEvent | Refusal | undefined> {
    const decoded = decodeMessage(message);
    if ('refused' in decoded) return decoded;
    const { types, mayMatter } = this.options.interest;
    const entry = EVENT_CATALOG.get(decoded.event.type);
    if (entry && !entry.topics.includes(topic))
      return { refused: `has a type that does not belong on ${topic}` };
    if (entry && types !== 'any' && !types.includes(decoded.event.type as EventType)) return undefined;
    if (mayMatter?.(decoded.event) === false) return undefined;
    const refusal = await this.options.keyring.checkInPool(decoded, TOPIC_WRITERS[topic]);
    if (refusal || types === 'any') return refusal ?? (decoded as StoredEvent);
    if (!entry) return { refused: 'has a type that this release does not know; replay it after upgrading' };
    if (!entry.schema.safeParse(decoded.event.data).success)
      return { refused: 'has data that does not fit its type' };
    return decoded as StoredEvent;
  }
}
