import { setTimeout as sleep } from 'node:timers/promises';
import type { ServiceName } from '#contracts';
import { until } from '#testing';
import { replicated, schemaOf, type Fault, type FaultContext } from './context.js';
import { recovered } from './recovery.js';

const BUSY_TOPICS = ['mandates', 'payments', 'decisions.approved'];
const READ_BY = {
  'payment-executor': 'decisions.approved',
  'mandate-policy': 'payments',
  reconciliation: 'mandates',
} as const;
const READERS = Object.keys(READ_BY) as (keyof typeof READ_BY)[];
const UNREAD_MS = 3_000;

export const loseLeader: Fault = ({ outlay, servers, random, turns }) => {
  const [topic, partition] = [outlay.kafkaName(random.pick(BUSY_TOPICS)), random.below(2)];
  return turns.take(['broker'], async () => {
    const { kafka } = replicated(servers);
    await (await kafka.killLeader(topic, partition)).start();
    await kafka.inSync();
    return true;
  });
};

export const addPartitions: Fault = async ({ outlay, topics, random }) => {
  await topics.addPartitions(outlay.kafkaName(random.inTurn('partitions', BUSY_TOPICS)), 1 + random.below(2));
  return true;
};

/** One busy topic, or all there are, while the ledger has not read to their end. */
export const loseTopics: Fault = async (context) => {
  const { outlay, topics, random, log } = context;
  const prefix = outlay.kafkaName(random.inTurn('lost topics', [...BUSY_TOPICS, '']));
  const deleted = await whilePaused(context, ['ledger'], async () =>
    topics.delete(await topics.list(prefix)),
  );
  log(`deleted ${deleted.join(', ')}`);
  await recovered(context);
  return deleted.length > 0;
};

/** Retention drops what the ledger and one other consumer have not read. */
export const retention: Fault = async (context) => {
  const { outlay, topics, random, log } = context;
  const other = random.inTurn('retention', READERS);
  const unread = await whilePaused(context, ['ledger', other], async () => {
    let count = 0;
    for (const topic of new Set(['mandates', READ_BY[other]])) {
      const dropped = await topics.dropRecords(outlay.kafkaName(topic));
      const reader = topic === 'mandates' ? 'ledger' : other;
      const marks = await until(() =>
        outlay.sql<{ partition: number; offset: string }>(
          `SELECT partition, next_offset AS offset FROM ${schemaOf(reader)}.topic_offsets WHERE direction = 'consumed' AND topic = $1`,
          [topic],
        ),
      );
      for (const { partition, high } of dropped)
        count += Math.max(0, high - Number(marks.find((mark) => mark.partition === partition)?.offset ?? 0));
    }
    return count;
  });
  log(`retention dropped ${unread} messages that the ledger or ${other} had not read`);
  await recovered(context);
  return unread > 0;
};

/** In this order, since a paused `mandate-policy` leaves the others nothing to miss. */
function whilePaused<Result>(
  { outlay, turns, record }: FaultContext,
  services: readonly ServiceName[],
  work: () => Promise<Result>,
): Promise<Result> {
  return turns.take([...services, 'broker'], async () => {
    const replicas = services.flatMap((service) => outlay.replicasOf(service));
    try {
      for (const service of services) {
        for (const replica of outlay.replicasOf(service)) replica.signal('SIGSTOP');
        await sleep(UNREAD_MS);
      }
      record.hasLostMessages = true;
      return await work();
    } finally {
      for (const replica of replicas) replica.signal('SIGCONT');
    }
  });
}
