import { SERVICES, type ServiceName } from '#contracts';
import { Api, until, type Answer, type SeparateOutlay } from '#testing';
import { PATIENCE, schemaOf, type FaultContext } from './context.js';

const HEALING_MS = 60_000;

/** From whichever replica answers first: another fault may have stopped one. */
export function readiness(
  outlay: SeparateOutlay,
  service: ServiceName,
): Promise<Answer<{ detail?: string }>> {
  return Promise.any(
    outlay.replicasOf(service).map(({ url }) => new Api(url).get<{ detail?: string }>('/readyz')),
  );
}

/** Resolves when the service has published all that it had written before the call. */
export async function published(outlay: SeparateOutlay, service: ServiceName): Promise<void> {
  const outbox = `${schemaOf(service)}.outbox`;
  const [newest] = await until(() =>
    outlay.sql<{ seq: string | null }>(`SELECT max(seq) AS seq FROM ${outbox}`),
  );
  await until(
    async () =>
      (await outlay.sql(`SELECT FROM ${outbox} WHERE seq <= $1 LIMIT 1`, [newest?.seq])).length === 0,
    {
      ...PATIENCE,
      what: `${service} to publish`,
    },
  );
}

/** Takes the relays' leases. A stalled replica never hears of that, so the stall also ends with the primary. */
export async function stallPublishing(
  outlay: SeparateOutlay,
  services: readonly ServiceName[],
  seconds = 3_600,
): Promise<void> {
  for (const service of services) {
    await until(() =>
      outlay.sql(
        `INSERT INTO ${schemaOf(service)}.leases (name, holder, expires_at) VALUES ('relay', gen_random_uuid(), now() + $1 * interval '1 second')
         ON CONFLICT (name) DO UPDATE SET holder = excluded.holder, expires_at = excluded.expires_at`,
        [seconds],
      ),
    );
  }
}

/** A service halts if it finds a topic lost just after Postgres has restarted. The operator knows that nothing was restored. */
export async function resumed({ outlay, log }: FaultContext): Promise<void> {
  const hasResumed = async (service: ServiceName): Promise<boolean> => {
    const { status, body } = await readiness(outlay, service);
    if (status === 200) return true;
    if (body.detail?.includes('outlay republish'))
      log(
        `outlay republish ${service} ended with ${(await outlay.runAs(service, 'republish', service)).status}`,
      );
    throw new Error(`${service} has not resumed: ${body.detail}`);
  };
  await Promise.all(SERVICES.map((service) => until(() => hasResumed(service), PATIENCE)));
}

/**
 * Waits until every event is in its writer's store and on a topic again, so that the next loss does not take the last copy.
 * A loss that is never made good is left for the checker to find.
 */
export async function recovered(context: FaultContext): Promise<void> {
  const { outlay, log } = context;
  await resumed(context);
  await until(() => resumed(context).then(() => hasNoticedLosses(context)), { timeoutMs: HEALING_MS }).catch(
    () => log('lost messages went unnoticed'),
  );
  for (const service of SERVICES) await published(outlay, service);
  const holes = SERVICES.map((service) => `SELECT FROM ${schemaOf(service)}.holes`).join(' UNION ALL ');
  const unfinished = `${holes} UNION ALL SELECT FROM ledger.head WHERE restoring`;
  await until(async () => (await outlay.sql(unfinished)).length === 0, { timeoutMs: HEALING_MS }).catch(() =>
    log('a hole was left open, or the ledger is still restoring'),
  );
}

/** Whether every service's note of how far it has published and consumed lies within what the topics hold now. */
async function hasNoticedLosses({ outlay, topics }: FaultContext): Promise<boolean> {
  const marks = await outlay.sql<{ topic: string; partition: number; offset: number }>(
    SERVICES.map(
      (service) =>
        `SELECT topic, partition, next_offset::int AS offset FROM ${schemaOf(service)}.topic_offsets`,
    ).join(' UNION ALL '),
  );
  const existing = await topics.list(outlay.kafkaName(''));
  for (const topic of new Set(marks.map((mark) => mark.topic))) {
    const name = outlay.kafkaName(topic);
    const ranges = existing.includes(name) ? await topics.ranges(name) : [];
    for (const { partition, offset } of marks.filter((mark) => mark.topic === topic)) {
      const { low = 0, high = 0 } = ranges.find((range) => range.partition === partition) ?? {};
      if (offset < low || offset > high) return false;
    }
  }
  return true;
}
