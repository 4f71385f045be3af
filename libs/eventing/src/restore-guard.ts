import { RECORD_TOPICS, TOPIC_WRITERS, type ServiceName, type Topic } from '#contracts';
import { columnsOf, type Database, type Sql } from './database/database.js';
import type { Keyring, SignedEvent } from './keyring.js';
import { causeOf } from './logger.js';
import { offsetIn, readMarks } from './marks.js';
import type { PartitionRange, Transport } from './transport/transport.js';

/** What it takes to compare a service's database with the broker. */
export interface ServiceStore {
  readonly service: ServiceName;
  readonly database: Database;
  readonly transport: Transport;
  readonly keyring: Keyring;
  readonly consumedTopics: readonly Topic[];
}

export type Fitness =
  { readonly state: 'fit' } | { readonly state: 'unverified' | 'halted'; readonly reason: string };

/**
 * Finds out whether the database was restored from a backup. The comparison with the broker is needed only when the
 * database is a new incarnation, so a service that restarts while Kafka is down goes on deciding. Until it has passed,
 * `assert_fit()` fails every write.
 */
export async function checkFitness(store: ServiceStore): Promise<Fitness> {
  const { database, service } = store;
  const [row] = await database.query<{ current: string; verified: string | null; halted: string | null }>(
    'SELECT incarnation() AS current, verified_incarnation AS verified, halted_reason AS halted FROM service_state',
  );
  if (!row) return { state: 'unverified', reason: 'The database is being restored.' };
  const halt = (reason: string): Fitness => ({
    state: 'halted',
    reason: `${reason} Run "outlay recover ${service}".`,
  });
  if (row.halted !== null) return halt(row.halted);
  if (row.verified === row.current) return { state: 'fit' };
  let behind: string | undefined;
  try {
    behind = (await findLostEvents(store)) ?? (await findLostConsumption(store));
  } catch (error) {
    return {
      state: 'unverified',
      reason: `The database cannot be compared with the broker yet: ${causeOf(error)}`,
    };
  }
  // Another replica may have finished first and resumed work, which would make this comparison stale.
  const stored = await database.query(
    `UPDATE service_state SET verified_incarnation = $1, halted_reason = $2
     WHERE halted_reason IS NULL AND verified_incarnation IS DISTINCT FROM $1 RETURNING 1`,
    [row.current, behind ?? null],
  );
  if (stored.length === 0) return checkFitness(store);
  return behind ? halt(behind) : { state: 'fit' };
}

export async function ownRanges({ service, transport }: ServiceStore): Promise<PartitionRange[]> {
  return transport.ranges(RECORD_TOPICS.filter((topic) => TOPIC_WRITERS[topic] === service));
}

async function findLostEvents(store: ServiceStore): Promise<string | undefined> {
  const ranges = await ownRanges(store);
  const marks = await readMarks(store.database, 'published');
  const unnoted = ranges
    .map((range) => ({ ...range, noted: offsetIn(marks, range) }))
    .filter(({ noted, high }) => noted < high);
  if (unnoted.some(({ noted, low }) => noted < low))
    return 'The broker has dropped events that the database never saw.';
  // A crash between publishing and noting it leaves such a tail too, but then the database holds the events.
  let lost = false;
  await store.transport.read(
    unnoted.map((range) => ({ ...range, low: range.noted })),
    async (messages) => {
      lost ||= (await notStored(store.database, ownEventsIn(store, messages))).length > 0;
      return !lost;
    },
  );
  return lost
    ? 'The database lacks events that this service has published: it was restored from a backup.'
    : undefined;
}

async function findLostConsumption({
  database,
  transport,
  consumedTopics,
}: ServiceStore): Promise<string | undefined> {
  const committed = await transport.committed(consumedTopics);
  const marks = await readMarks(database, 'consumed');
  return committed.some((mark) => mark.nextOffset > offsetIn(marks, mark))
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
  const rows = await sql.query<{ message: string }>(
    'SELECT message FROM events JOIN unnest($1::text[], $2::bigint[]) AS wanted (stream, position) USING (stream, position)',
    columnsOf(
      events,
      ({ event }) => event.streamid,
      ({ event }) => event.streamposition,
    ),
  );
  const stored = new Set(rows.map(({ message }) => message));
  return events.filter(({ message }) => !stored.has(message));
}

/** When `outlay recover` last ran. What was done shortly before the loss may have left no event. */
export async function recoveredAt(sql: Sql): Promise<Date | undefined> {
  const [row] = await sql.query<{ recovered_at: Date | null }>('SELECT recovered_at FROM service_state');
  return row?.recovered_at ?? undefined;
}
