import pg from 'pg';
import {
  createScratchDatabase,
  SeparateOutlay,
  until,
  type Part,
  type SeparateOptions,
  type Stack,
} from '#testing';

export interface Rig {
  readonly postgresUrl: string;
  readonly brokers: string;
  readonly rounds: number;
  /** Shrinks the large data sets, for a quick look. The targets hold for 1. */
  readonly scale: number;
}

export type Measure = (rig: Rig, atEnd: (cleanUp: () => unknown) => void) => Promise<void>;

export function addressesOf({ postgres, kafka }: Stack): Pick<Rig, 'postgresUrl' | 'brokers'> {
  if (typeof postgres === 'string') throw new Error(`No Postgres: ${postgres}`);
  if (typeof kafka === 'string') throw new Error(`No Kafka: ${kafka}`);
  return { postgresUrl: postgres.address, brokers: kafka.address };
}

/** As in the image. */
export const SMALL_YOUNG_HEAP = '--max-semi-space-size=16';

/** Opening a connection for each look at the progress would take CPU from what is measured. */
const watchers = new WeakMap<SeparateOutlay, pg.Client>();

/** The built services as separate processes, with the product's own number of partitions. */
export async function deploy(
  { postgresUrl, brokers }: Rig,
  atEnd: Parameters<Measure>[1],
  stopped: readonly Part[] = [],
  options: SeparateOptions = {},
): Promise<SeparateOutlay> {
  const settings = {
    NODE_OPTIONS: SMALL_YOUNG_HEAP,
    OUTLAY_RATE_PER_SECOND: '1000000',
    OUTLAY_KAFKA_PARTITIONS: undefined,
    OUTLAY_KAFKA_SESSION_TIMEOUT_MS: '120000',
  };
  const outlay = await SeparateOutlay.start({
    postgresUrl,
    brokers,
    ...options,
    settings: { ...settings, ...options.settings },
  });
  atEnd(() => outlay.stop());
  const watcher = new pg.Client(outlay.database?.url);
  await watcher.connect();
  atEnd(() => watcher.end());
  watchers.set(outlay, watcher);
  await Promise.all(stopped.map((part) => outlay.replica(part).kill()));
  return outlay;
}

export async function baselineDatabase({ postgresUrl }: Rig, atEnd: Parameters<Measure>[1]): Promise<string> {
  const database = await createScratchDatabase(postgresUrl);
  atEnd(() => database.drop());
  return database.url;
}

export async function numberFrom(outlay: SeparateOutlay, select: string): Promise<number> {
  const result = await watchers.get(outlay)?.query<{ value: string | null }>(`SELECT (${select}) AS value`);
  if (!result) throw new Error('This deployment was not started by the benchmark');
  return Number(result.rows[0]?.value ?? 0);
}

/** So that one contender's publishing is not left for the next to pay for. */
export async function outboxDrained(outlay: SeparateOutlay): Promise<void> {
  await until(async () => (await numberFrom(outlay, 'SELECT min(seq) FROM mandate_policy.outbox')) === 0);
}
