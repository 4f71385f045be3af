import { DATA_FORMAT, RECORD_TOPICS, TOPIC_WRITERS, type ServiceName, type Topic } from '#contracts';
import type { Database, Sql } from '../database/database.js';
import { readAt } from '../log/read.js';
import type { Keyring, SignedEvent } from '../log/keyring.js';
import { causeOf } from '../logger.js';
import { hasLostTopic, LOST_TOPIC } from './lost-topics.js';
import { offsetIn, readOffsets } from './offsets.js';
import type { PartitionOffset, PartitionRange, Transport } from '../transport/transport.js';

/** What it takes to compare a service's database with the broker. */
export interface ServiceStore {
  readonly service: ServiceName;
  readonly database: Database;
  readonly transport: Transport;
  readonly keyring: Keyring;
  readonly consumedTopics: readonly Topic[];
  /** No broker can vouch for the database, so one that was restored from a dump halts whatever it holds. */
  readonly distrustsDumps?: boolean | undefined;
}

export type RestoreStatus =
  | { readonly state: 'fit' }
  | { readonly state: 'unverified' | 'halted' | 'failed_over'; readonly reason: string };

export const WRITTEN_BY_NEWER_RELEASE =
  'The database holds data that was written by a newer release of Outlay. Upgrade this one.';

export const FAILED_OVER =
  'Postgres has failed over, and the service is recovering by itself. If that does not end, its log says why.';

const RESTORED_DUMP =
  'The database was restored from a dump. Have the newest ledger export at hand, for --from.';

interface StateRow {
  readonly current: string;
  readonly verified: string | null;
  readonly halted: string | null;
  readonly format: number;
  readonly isNewTimeline: boolean | null;
  readonly hasNewTables: boolean | null;
}

/** A promoted replica may lack anything, even what never reached the broker, so a later timeline always means a recovery. */
const NOTE_TIMELINE = `UPDATE service_state SET verified_timeline = timeline(),
  halted_reason = CASE WHEN timeline() > verified_timeline THEN coalesce(halt_cause, $1) ELSE halted_reason END
  WHERE timeline() IS DISTINCT FROM verified_timeline`;

/**
 * Finds out whether the database was restored from a backup. The comparison with the broker is needed only when the
 * database is a new incarnation, so a service that restarts while Kafka is down goes on deciding. Until it has passed,
 * `assert_fit()` fails every write.
 */
export async function checkRestoreStatus(store: ServiceStore): Promise<RestoreStatus> {
  const { database, service } = store;
  const [row] = await database.query<StateRow>(
    `SELECT incarnation() AS current, verified_incarnation AS verified, halt_cause AS halted, data_format AS format,
       timeline() <> coalesce(verified_timeline, 0) AS "isNewTimeline",
       NOT starts_with(verified_incarnation, concat(current_database(), '/', to_regclass('events')::oid, '/')) AS "hasNewTables"
     FROM service_state`,
  );
  if (!row) return { state: 'unverified', reason: 'The database is being restored.' };
  if (row.format > DATA_FORMAT) return { state: 'halted', reason: WRITTEN_BY_NEWER_RELEASE };
  const halt = (reason: string): RestoreStatus => ({
    state: 'halted',
    reason: `${reason} Run "outlay recover ${service}".`,
  });
  if (row.isNewTimeline)
    return database.query(NOTE_TIMELINE, [FAILED_OVER]).then(() => checkRestoreStatus(store));
  if (row.halted === FAILED_OVER) return { state: 'failed_over', reason: FAILED_OVER };
  if (row.halted !== null) return halt(row.halted);
  if (row.verified === row.current) return { state: 'fit' };
  let behind: string | undefined;
  try {
    behind =
      store.distrustsDumps && row.hasNewTables
        ? RESTORED_DUMP
        : ((await findLostEvents(store)) ?? (await findLostConsumption(store)));
  } catch (error) {
    return {
      state: 'unverified',
      reason: `The database cannot be compared with the broker yet: ${causeOf(error)}`,
    };
  }
  // Another replica may have finished first and resumed work, which would make this comparison stale.
  const stored = await database.query(
    `UPDATE service_state SET verified_incarnation = $1, halted_reason = $2
     WHERE halt_cause IS NULL AND verified_incarnation IS DISTINCT FROM $1 RETURNING 1`,
    [row.current, behind ?? null],
  );
  if (stored.length === 0) return checkRestoreStatus(store);
  return behind ? halt(behind) : { state: 'fit' };
}

/** What the database noted as published to its topics of record, and what those hold now. */
export async function ownTopics({
  service,
  database,
  transport,
}: ServiceStore): Promise<{ noted: PartitionOffset[]; ranges: PartitionRange[] }> {
  const topics = RECORD_TOPICS.filter((topic) => TOPIC_WRITERS[topic] === service);
  const noted = (await readOffsets(database, 'published')).filter(({ topic }) => topics.includes(topic));
  return { noted, ranges: await transport.ranges(topics) };
}

/** It includes each partition's last message: in a topic that was made anew, the noted offset may lie past lost events. */
export function unnotedTail(
  noted: readonly PartitionOffset[],
  ranges: readonly PartitionRange[],
): PartitionRange[] {
  return ranges.map((range) => ({
    ...range,
    low: Math.max(range.low, Math.min(offsetIn(noted, range), range.high - 1)),
  }));
}

async function findLostEvents(store: ServiceStore): Promise<string | undefined> {
  const { noted, ranges } = await ownTopics(store);
  if (hasLostTopic(noted, ranges)) return LOST_TOPIC;
  if (ranges.some((range) => offsetIn(noted, range) < range.low))
    return 'The broker has dropped events that the database never saw.';
  // A crash between publishing and noting it leaves such a tail too, but then the database holds the events.
  let lost = false;
  await store.transport.read(unnotedTail(noted, ranges), async (messages) => {
    lost ||= (await notStored(store.database, ownEventsIn(store, messages))).length > 0;
    return !lost;
  });
  return lost
    ? 'The database lacks events that this service has published: it was restored from a backup.'
    : undefined;
}

export async function findLostConsumption({
  database,
  transport,
  consumedTopics,
}: ServiceStore): Promise<string | undefined> {
  const committed = await transport.committed(consumedTopics);
  const offsets = await readOffsets(database, 'consumed');
  return committed.some((offset) => offset.nextOffset > offsetIn(offsets, offset))
    ? 'The database lacks messages that this service has consumed: it was restored from a backup.'
    : undefined;
}

export function ownEventsIn(
  { keyring, service }: ServiceStore,
  messages: readonly (Buffer | string)[],
): SignedEvent[] {
  return messages.flatMap((message) => {
    const opened = keyring.open(message, service);
    return 'refused' in opened ? [] : [opened];
  });
}

/** The events that the store lacks, or holds another version of. */
export async function notStored(sql: Sql, events: readonly SignedEvent[]): Promise<SignedEvent[]> {
  const rows = await readAt(
    sql,
    events.map(({ event }) => ({ stream: event.streamid, position: event.streamposition })),
  );
  const stored = new Set(rows.map(({ message }) => message));
  return events.filter(({ message }) => !stored.has(message));
}
