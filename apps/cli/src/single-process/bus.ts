import { randomUUID } from 'node:crypto';
import { SERVICES } from '#contracts';
import {
  BUS_SCHEMA,
  busState,
  createBus,
  Database,
  DatabaseBus,
  Lease,
  Loop,
  type Connections,
  type Sql,
} from '#eventing';
import { schemaOf, type Infrastructure, type Logger } from '#service';

const HEARTBEAT_MS = 5_000;
const LEASE_MS = 15_000;
const PRUNE_INTERVAL_MS = 5 * 60_000;
const ON_KAFKA =
  'This database\'s events are on Kafka. Set OUTLAY_KAFKA_BROKERS, or run each service with "outlay serve".';

export const busDatabaseIn = (connections: (schema: string) => Connections): Database =>
  new Database(connections(BUS_SCHEMA));

/** Whether a service has published or consumed anything. It takes the owner's rights, and may run before the schemas are migrated. */
async function hasOffsets(sql: Sql): Promise<boolean> {
  const tables = await sql.query<{ name: string }>(
    `SELECT schemaname || '.' || tablename AS name FROM pg_tables
     WHERE tablename IN ('topic_offsets', 'marks') AND schemaname = ANY($1)`,
    [SERVICES.map(schemaOf)],
  );
  for (const { name } of tables) if ((await sql.query(`SELECT FROM ${name} LIMIT 1`)).length > 0) return true;
  return false;
}

/** Makes the tables that events pass through, unless the services have been using Kafka, whose offsets would mean nothing there. */
export async function migrateBus(database: Database, role?: string): Promise<void> {
  const state = await busState(database);
  if (state === 'moved' || (state === 'absent' && (await hasOffsets(database)))) throw new Error(ON_KAFKA);
  await createBus(database, role);
}

/** Events through the database, with its upkeep, and a lease that tells `outlay move-to-kafka` that this process runs. */
export async function openBus(
  connections: Infrastructure['connections'],
  mayMigrate: boolean,
  logger: Logger,
): Promise<Pick<Infrastructure, 'transport'> & { close(): Promise<void> }> {
  const database = busDatabaseIn(connections);
  const lease = new Lease(randomUUID(), LEASE_MS);
  try {
    if (mayMigrate) await migrateBus(database);
    const state = await busState(database);
    if (state === 'moved') throw new Error(ON_KAFKA);
    if (state === 'absent')
      throw new Error(
        'The database has no tables for events to pass through. Run "outlay migrate --single-process".',
      );
    await database.query('DELETE FROM leases WHERE expires_at < now()');
    await lease.acquire(database);
  } catch (error) {
    await database.close();
    throw error;
  }
  const bus = new DatabaseBus(database);
  const loops = [
    new Loop(
      'Renewing the lease',
      HEARTBEAT_MS,
      async () => void (await lease.acquire(database)),
      logger,
    ).start(),
    new Loop('Pruning messages', PRUNE_INTERVAL_MS, () => bus.prune(), logger).start(),
  ];
  return {
    transport: (service, serviceLogger) => bus.transportFor(service, serviceLogger),
    close: async () => {
      for (const loop of loops) await loop.stop();
      // It runs out by itself if the database is down.
      await lease.release(database).catch(() => undefined);
      await database.close();
    },
  };
}
