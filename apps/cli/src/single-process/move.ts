import { setTimeout as sleep } from 'node:timers/promises';
import { SERVICES, TOPIC_WRITERS, TOPICS, type ServiceName } from '#contracts';
import {
  BUS_SCHEMA,
  busLeasedUntil,
  busState,
  causeOf,
  checkRestoreStatus,
  closeBus,
  createBus,
  DatabaseBus,
  Keyring,
  OutboxRelay,
  outboxState,
  requeueAll,
  type Database,
  type KafkaTransport,
} from '#eventing';
import {
  CommonSettings,
  createLogger,
  kafkaFrom,
  openServiceDatabase,
  postgresFrom,
  readSettings,
  schemaOf,
  type Environment,
  type ServiceDefinition,
} from '#service';
import { UsageError } from '../failure.js';
import { roleOf } from '../grants.js';
import { migrateAloud } from '../service-access.js';
import { loadService } from '../services.js';
import { busDatabaseIn } from './bus.js';

export interface MoveOptions {
  /** Names the database, and logs in as its owner. */
  readonly owner: Environment;
  /** Gives each service's way into Kafka. */
  readonly settingsOf: (service: ServiceName) => Environment;
  readonly rolePrefix: string;
  readonly onProgress: (line: string) => void;
}

interface Part {
  readonly definition: ServiceDefinition;
  readonly database: Database;
  readonly kafka: KafkaTransport;
  readonly keyring: Keyring;
}

const STILL_RUNNING = 'Nothing was moved. The single process is still running: stop it first.';
const logger = createLogger('cli', 'warn', process.stderr);

/**
 * Moves a stopped single process to Kafka: every service publishes its events again, and reads all topics from their start,
 * dropping what it has. Gives the events published by service, or undefined if the move had been made before.
 * Either way it migrates, as it takes the place of `outlay migrate` in an upgrade.
 */
export async function moveToKafka(options: MoveOptions): Promise<Record<string, number> | undefined> {
  const connections = postgresFrom(options.owner);
  const bus = busDatabaseIn(connections);
  const parts: Part[] = [];
  try {
    const state = await busState(bus);

    if (state === 'absent')
      throw new UsageError('No single process has used this database, so there is nothing to move.');
    for (const service of SERVICES) {
      const [definition, own] = [await loadService(service), options.settingsOf(service)];
      const { deployment, trustedKeys } = readSettings(CommonSettings, own, ['deployment', 'trustedKeys']);
      const [kafka, keyring] = [kafkaFrom(own)(service, logger), new Keyring(deployment, trustedKeys)];
      parts.push({
        definition,
        kafka,
        keyring,
        database: await openServiceDatabase(definition, { connections }),
      });
    }
    if (state === 'open') await awaitStop(bus, options);
    for (const { database, definition } of parts)
      await migrateAloud(database, definition, roleOf(options.rolePrefix, definition.name));
    if (state === 'moved') return undefined;
    for (const part of parts) await prepare(part, bus);
    await switchOver(bus);
    const events: Record<string, number> = {};
    for (const part of parts) events[part.definition.name] = await publish(part);
    return events;
  } finally {
    for (const { kafka, database } of parts) await Promise.all([kafka.close(), database.close()]);
    await bus.close();
  }
}

/** A process that was killed keeps its lease for a while. */
async function awaitStop(bus: Database, { onProgress }: MoveOptions): Promise<void> {
  // An earlier release made no table of leases.
  await createBus(bus);
  const first = await busLeasedUntil(bus);
  if (first) onProgress('The single process ran a moment ago. Waiting to see whether it has stopped.');
  for (let until = first; until; until = await busLeasedUntil(bus)) {
    if (until !== first) throw new Error(STILL_RUNNING);
    await sleep(500);
  }
}

/** All that can be refused is tried here, while the single process can still be started again. */
async function prepare({ definition, database, kafka, keyring }: Part, bus: Database): Promise<void> {
  const { name: service, consumedTopics } = definition;
  const refusal = (reason: string): Error => new Error(`Nothing was moved. ${service}: ${reason}`);

  const transport = new DatabaseBus(bus).transportFor(service, logger);
  const status = await checkRestoreStatus({
    service,
    database,
    transport,
    keyring,
    consumedTopics,
    distrustsDumps: true,
  });
  if (status.state !== 'fit') throw refusal(status.reason);
  const ownTopics = TOPICS.filter((topic) => TOPIC_WRITERS[topic] === service);
  const fromKafka = (error: unknown): never => {
    throw refusal(`Kafka cannot be used: ${causeOf(error)}`);
  };
  const used = (await kafka.ranges(ownTopics).catch(fromKafka)).find(({ high }) => high > 0);
  if (used) throw refusal(`The topic ${used.topic} has been written to. Choose another OUTLAY_KAFKA_PREFIX.`);
  await kafka.committed(consumedTopics).catch(fromKafka);
  await kafka.topics.ensure(ownTopics).catch(fromKafka);
}

/** One transaction over every schema, so that no service is left on the other side. */
async function switchOver(bus: Database): Promise<void> {
  await bus.transaction(async (tx) => {
    await tx.query('LOCK TABLE leases');
    if (await busLeasedUntil(tx)) throw new Error(STILL_RUNNING);
    for (const service of SERVICES) {
      await tx.query(`SET LOCAL search_path = ${schemaOf(service)}`);
      await requeueAll(tx);
      await tx.query('DELETE FROM topic_offsets; DELETE FROM holes; DELETE FROM leases');
    }
    await tx.query(`SET LOCAL search_path = ${BUS_SCHEMA}`);
    await closeBus(tx);
  });
}

async function publish({ definition, database, kafka }: Part): Promise<number> {
  const { events } = await outboxState(database);
  const relay = new OutboxRelay(database, kafka, 0);
  try {
    while (await relay.publishBatch());
  } catch (error) {
    throw new Error(
      `The move is made, but ${definition.name} could not publish: ${causeOf(error)}. Fix that and start the five services, which publish the rest.`,
      { cause: error },
    );
  }
  return events;
}
