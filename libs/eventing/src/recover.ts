import type { Transaction } from './database/database.js';
import { storeEvents, type Projection, type StoredEvent } from './journal.js';
import type { SignedEvent } from './keyring.js';
import { offsetIn, readMarks, replaceMarks } from './marks.js';
import type { Progress } from './rebuild.js';
import { notStored, ownEventsIn, ownRanges, type ServiceStore } from './restore-guard.js';

export interface RecoveryOptions {
  readonly projection: Projection;
  /** Messages from a ledger export, for events that the topic no longer holds. */
  readonly archive?: AsyncIterable<string> | undefined;
  /** The service's own step, run while it is still halted. */
  readonly beforeResuming?: (() => Promise<void>) | undefined;
  readonly onProgress: Progress;
}

const BATCH_EVENTS = 500;

/**
 * Brings a restored database level with what its service has published, and rewinds the service's consumers.
 * The service stays halted until the last step, so an interrupted recovery can simply be run again.
 */
export async function recover(store: ServiceStore, options: RecoveryOptions): Promise<number> {
  const { database, transport } = store;
  await database.query(
    `UPDATE service_state SET halted_reason = 'A recovery was started and has not finished.'`,
  );
  const ranges = await ownRanges(store);
  const marks = await readMarks(database, 'published');
  if (!options.archive && ranges.some((range) => offsetIn(marks, range) < range.low)) {
    throw new Error(
      'The broker has dropped events that the database lacks. Pass a ledger export with --from.',
    );
  }
  const replay = new Replay(store, options);
  if (options.archive) await replay.takeAll(options.archive);
  await transport.read(ranges, (messages) => replay.take(messages).then(() => true));
  replay.assertComplete();
  await options.beforeResuming?.();
  await transport.rewind(store.consumedTopics);
  await database.transaction(async (tx) => {
    await replaceMarks(
      tx,
      'published',
      ranges.map((range) => ({ ...range, nextOffset: range.high })),
    );
    await replaceMarks(tx, 'consumed', []);
    await tx.query('DELETE FROM leases');
    await tx.query(
      'UPDATE service_state SET verified_incarnation = incarnation(), halted_reason = NULL, recovered_at = now()',
    );
  });
  return replay.recovered;
}

class Replay {
  recovered = 0;
  /** Events that came before the one ahead of them in their stream. */
  private early: SignedEvent[] = [];

  constructor(
    private readonly store: ServiceStore,
    private readonly options: RecoveryOptions,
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
    const distinct = [...new Map(candidates.map((candidate) => [candidate.event.id, candidate])).values()];
    const { next, early } = await this.store.database.transaction(async (tx) => {
      const sorted = await sortByPosition(tx, await notStored(tx, distinct));
      if (sorted.next.length > 0) await storeEvents(tx, sorted.next, { publish: false });
      await this.options.projection.apply(tx, sorted.next as StoredEvent[]);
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
