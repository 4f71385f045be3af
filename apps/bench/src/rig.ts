import { createScratchDatabase, SeparateOutlay, until, type Part, type Stack } from '#testing';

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

/** The built services as separate processes, with the product's own number of partitions. */
export async function deploy(
  { postgresUrl, brokers }: Rig,
  atEnd: Parameters<Measure>[1],
  stopped: readonly Part[] = [],
): Promise<SeparateOutlay> {
  const settings = {
    OUTLAY_RATE_PER_SECOND: '1000000',
    OUTLAY_KAFKA_PARTITIONS: undefined,
    OUTLAY_KAFKA_SESSION_TIMEOUT_MS: '120000',
  };
  const outlay = await SeparateOutlay.start({ postgresUrl, brokers, settings });
  atEnd(() => outlay.stop());
  await Promise.all(stopped.map((part) => outlay.replica(part).kill()));
  return outlay;
}

export async function baselineDatabase({ postgresUrl }: Rig, atEnd: Parameters<Measure>[1]): Promise<string> {
  const database = await createScratchDatabase(postgresUrl);
  atEnd(() => database.drop());
  return database.url;
}

export async function numberFrom(outlay: SeparateOutlay, select: string): Promise<number> {
  const [row] = await outlay.sql<{ value: string | null }>(`SELECT (${select}) AS value`);
  return Number(row?.value ?? 0);
}

/** So that one contender's publishing is not left for the next to pay for. */
export async function outboxDrained(outlay: SeparateOutlay): Promise<void> {
  await until(async () => (await numberFrom(outlay, 'SELECT min(seq) FROM mandate_policy.outbox')) === 0);
}
