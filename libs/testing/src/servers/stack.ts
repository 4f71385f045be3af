import { run } from '../child.js';
import { findProgram } from '../scratch.js';
import { canRunLocalKafka, startLocalKafka } from './kafka.js';
import { postgresProgram, startLocalPostgres } from './postgres.js';

/** A superuser's URL: tests make and drop databases and roles of their own. */
export const TEST_POSTGRES: string | undefined = process.env.OUTLAY_TEST_DATABASE_URL || undefined;
export const TEST_KAFKA: string | undefined = process.env.OUTLAY_TEST_KAFKA_BROKERS || undefined;

export interface Server {
  readonly address: string;
  readonly origin: 'the environment' | 'a container' | 'a local process';
  stop(): Promise<unknown>;
}

/** A server that could not be had is a sentence that says why. */
export interface Stack {
  readonly postgres: Server | string;
  readonly kafka: Server | string;
  stop(): Promise<void>;
}

/** Takes each server from the environment, else from Docker, else starts a local process. */
export async function startStack(): Promise<Stack> {
  const docker =
    !(TEST_POSTGRES && TEST_KAFKA) && process.env.OUTLAY_TEST_DOCKER !== 'false' && (await dockerAnswers());
  const [postgres, kafka] = await Promise.all([
    TEST_POSTGRES ? given(TEST_POSTGRES) : startPostgres(docker).catch(reasonOf),
    TEST_KAFKA ? given(TEST_KAFKA) : startKafka(docker).catch(reasonOf),
  ]);
  const stop = async (): Promise<void> => {
    await Promise.all(
      [postgres, kafka].flatMap((server) => (typeof server === 'string' ? [] : [server.stop()])),
    );
  };
  return { postgres, kafka, stop };
}

const given = (address: string): Server => ({
  address,
  origin: 'the environment',
  stop: () => Promise.resolve(),
});
const reasonOf = (error: Error): string => error.message;

async function dockerAnswers(): Promise<boolean> {
  return (
    findProgram('docker') !== undefined && (await run('docker', ['info'], { timeout: 10_000 })).status === 0
  );
}

async function startPostgres(docker: boolean): Promise<Server | string> {
  if (docker) {
    const { PostgreSqlContainer } = await import('@testcontainers/postgresql');
    const container = await new PostgreSqlContainer('postgres:17.6')
      .withCommand(['-c', 'max_connections=400'])
      .start();
    return { address: container.getConnectionUri(), origin: 'a container', stop: () => container.stop() };
  }
  if (!postgresProgram('initdb')) return 'install Postgres or Docker, or set OUTLAY_TEST_DATABASE_URL';
  const local = await startLocalPostgres();
  return { address: local.url, origin: 'a local process', stop: () => local.stop() };
}

async function startKafka(docker: boolean): Promise<Server | string> {
  if (docker) {
    const { KafkaContainer } = await import('@testcontainers/kafka');
    const container = await new KafkaContainer('confluentinc/cp-kafka:7.9.1').withKraft().start();
    const address = `${container.getHost()}:${container.getMappedPort(9093)}`;
    return { address, origin: 'a container', stop: () => container.stop() };
  }
  if (!canRunLocalKafka()) return 'install Java 17 and Maven, or Docker, or set OUTLAY_TEST_KAFKA_BROKERS';
  const local = await startLocalKafka();
  return { address: local.brokers, origin: 'a local process', stop: () => local.stop() };
}
