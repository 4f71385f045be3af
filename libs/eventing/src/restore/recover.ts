import { DATA_FORMAT, EVENT_CATALOG } from '#contracts';
import type { Sql, Transaction } from '../database/database.js';
import { hasRows } from '../database/queries.js';
import { appendEvents } from '../log/append.js';
import type { Projection } from '../log/event-store.js';
import { readPage, upcastEvent } from '../log/read.js';
import type { SignedEvent } from '../log/keyring.js';
import { requeueAll } from '../relay/outbox.js';
import { noteRecovery } from '../log/watermark.js';
import { hasLostTopic } from './lost-topics.js';
import { offsetIn, readOffsets, replaceOffsets } from './offsets.js';
import type { ProgressListener } from '../log/rebuild.js';
import {
  FAILED_OVER,
  notStored,
  ownEventsIn,
  ownTopics,
  unnotedTail,
  WRITTEN_BY_NEWER_RELEASE,
  type ServiceStore,
} from './restore-status.js';

export interface RecoveryOptions {
  readonly projection: Projection;
  /** Messages from a ledger export, for events that the topic no longer holds. */
  readonly archive?: AsyncIterable<string> | undefined;
  /** The service's own step, run while it is still halted. */
  readonly beforeResuming?: ((mayLackEvents: boolean) => Promise<void>) | undefined;
  /** The database is one consistent copy that is moments old, so only what came after it is read again. */
  readonly isAfterFailover?: boolean;
  readonly onProgress: ProgressListener;
}

const BATCH_EVENTS = 500;

/**
 * Brings a restored database level with what its service has published, and rewinds the service's consumers.
 * The service stays halted until the last step, so an interrupted recovery can simply be run again.
 * Gives how many events came back, or undefined if the failover had been dealt with already.
 */
export async function recover(store: ServiceStore, options: RecoveryOptions): Promise<number | undefined> {
  const { database, transport } = store;
  const { isAfterFailover = false } = options;
  if (!isAfterFailover) await halt(database);
  else if (!(await isFailedOver(database))) return undefined;
  const { noted, ranges } = await ownTopics(store);
  const isTopicLost = hasLostTopic(noted, ranges);
  const hasDropped = ranges.some((range) => offsetIn(noted, range) < range.low);
  if (!options.archive && hasDropped)
    throw new Error(
      'The broker has dropped events that the database lacks. Pass a ledger export with --from.',
    );
  await noteRecovery(database);
  const replay = new Replay(store, options, await newestPublished(database));
  if (options.archive) await replay.takeAll(options.archive);
  await transport.read(isAfterFailover && !isTopicLost ? unnotedTail(noted, ranges) : ranges, (messages) =>
    replay.take(messages).then(() => true),
  );
  if (isTopicLost && !options.archive && !replay.hasSeenNewest)
    throw new Error(
      'A topic was lost, with any events that the database lacks. Run "outlay recover" with --from and a ledger export.',
    );
  replay.assertComplete();
  // An export ends where the ledger had got to, which may be before the last events that were published.
  const restsOnArchive = options.archive !== undefined && (isTopicLost || hasDropped);
  await options.beforeResuming?.(restsOnArchive || !transport.isIndependent);
  const consumed = isAfterFailover ? await readOffsets(database, 'consumed') : [];
  await transport.rewind(store.consumedTopics, consumed);
  return database.transaction(async (tx) => {
    if (isAfterFailover && !(await isFailedOver(tx))) return undefined;
    await replaceOffsets(tx, 'consumed', consumed);
    // Reading starts over, and finds again whatever is really missing.
    if (!isAfterFailover) await tx.query('DELETE FROM holes');
    await tx.query('DELETE FROM leases');
    await tx.query(
      `UPDATE service_state
       SET verified_incarnation = incarnation(), verified_timeline = timeline(), halted_reason = NULL, recovered_at = now()`,
    );
    // Topics in the database went back in time with it, so the other services have yet to hear of what came back,
    // in this run or in one that was interrupted. A failover brings nothing back from them.
    if (isTopicLost || (!transport.isIndependent && !isAfterFailover)) await requeueAll(tx);
    if (!isTopicLost)
      await replaceOffsets(
        tx,
        'published',
        ranges.map((range) => ({ ...range, nextOffset: range.high })),
      );
    return replay.recovered;
  });
}

async function halt(sql: Sql): Promise<void> {
  const halted = await sql.query(
    `UPDATE service_state SET halted_reason = 'A recovery has begun and has not finished.' WHERE data_format <= $1 RETURNING 1`,
    [DATA_FORMAT],
  );
  if (halted.length === 0) throw new Error(WRITTEN_BY_NEWER_RELEASE);
}

async function isFailedOver(sql: Sql): Promise<boolean> {
  return hasRows(sql, 'SELECT FROM service_state WHERE halt_cause = $1 FOR UPDATE', [FAILED_OVER]);
}

/** A new topic that holds this event was filled again by its writer, and so holds the later ones too. */
async function newestPublished(sql: Sql): Promise<string | undefined> {
  const [batch] = await readPage(
    sql,
    'SELECT max(seq) FROM events WHERE NOT EXISTS (SELECT FROM outbox WHERE outbox.seq = events.seq)',
  );
  return batch?.at(-1)?.message;
}

class Replay {
  hasSeenNewest = false;
  recovered = 0;
  /** Events that came before the one ahead of them in their stream. */
  private early: SignedEvent[] = [];

  constructor(
    private readonly store: ServiceStore,
    private readonly options: RecoveryOptions,
    private readonly newestPublished: string | undefined,
  ) {}

  async takeAll(messages: AsyncIterable<string>): Promise<void> {
    const batch: string[] = [];
    for await (const message of messages) {
      if (batch.push(message) === BATCH_EVENTS) await this.take(batch.splice(0));
    }
    await this.take(batch);
  }

  async take(messages: readonly (Buffer | string)[]): Promise<void> {
    const candidates = [...this.early, ...ownEventsIn(this.store, messages)];
    this.hasSeenNewest ||= candidates.some(({ message }) => message === this.newestPublished);
    const distinct = [...new Map(candidates.map((candidate) => [candidate.event.id, candidate])).values()];
    const { next, early } = await this.store.database.transaction(async (tx) => {
      const sorted = await sortByPosition(tx, await notStored(tx, distinct));
      // What goes to a second topic may never have reached that.
      const publish = sorted.next.some(
        ({ event }) => (EVENT_CATALOG.get(event.type)?.topics.length ?? 0) > 1,
      );
      await appendEvents(tx, sorted.next, { publish });
      await this.options.projection.apply(
        tx,
        sorted.next.map((stored) => upcastEvent(stored)),
      );
      return sorted;
    });
    this.early = early;
    this.recovered += next.length;
    this.options.onProgress(this.recovered);
  }

  assertComplete(): void {
    const [first] = this.early;
    if (!first) return;
    throw new Error(
      `Events before position ${first.event.streamposition} of stream ${first.event.streamid} are missing. ` +
        'Pass a ledger export with --from, and check that OUTLAY_TRUSTED_KEYS still lists retired keys.',
    );
  }
}

async function sortByPosition(
  tx: Transaction,
  events: readonly SignedEvent[],
): Promise<{ next: SignedEvent[]; early: SignedEvent[] }> {
  const rows = await tx.query<{ id: string; position: string }>(
    'SELECT id, position FROM streams WHERE id = ANY($1)',
    [events.map(({ event }) => event.streamid)],
  );
  const heads = new Map(rows.map(({ id, position }) => [id, Number(position)]));
  const next: SignedEvent[] = [];
  const early: SignedEvent[] = [];
  for (const candidate of events.toSorted((a, b) => a.event.streamposition - b.event.streamposition)) {
    const { streamid, streamposition } = candidate.event;
    const head = heads.get(streamid) ?? 0;
    if (streamposition <= head) {
      throw new Error(
        `Stream ${streamid} has two different events at position ${streamposition}. Restore an older backup.`,
      );
    }
    (streamposition === head + 1 ? next : early).push(candidate);
    if (streamposition === head + 1) heads.set(streamid, streamposition);
  }
  return { next, early };
}
