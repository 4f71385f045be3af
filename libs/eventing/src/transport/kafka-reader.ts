import type { EachBatchHandler, Kafka } from 'kafkajs';
import type { PartitionRange } from './transport.js';

const READ_STALL_MS = 30_000;

/** With the broker's name for its topic. */
type NamedRange = Omit<PartitionRange, 'topic'> & { readonly topic: string };

/** kafkajs reads only as a group, so this joins one of its own and commits nothing. */
export async function readRanges(
  kafka: Kafka,
  groupId: string,
  ranges: readonly NamedRange[],
  take: (messages: readonly Buffer[]) => Promise<boolean>,
): Promise<void> {
  const unread = new Set(ranges.filter(({ low, high }) => low < high));
  if (unread.size === 0) return;
  const consumer = kafka.consumer({
    groupId,
    maxWaitTimeInMs: 100,
    retry: { retries: 3, restartOnFailure: () => Promise.resolve(false) },
  });
  let stall: NodeJS.Timeout | undefined;
  try {
    await consumer.connect();
    await consumer.subscribe({ topics: [...new Set([...unread].map(({ topic }) => topic))] });
    await new Promise<void>((resolve, reject) => {
      stall = setTimeout(() => reject(new Error('Reading a topic made no progress')), READ_STALL_MS);
      consumer.on(consumer.events.CRASH, ({ payload }) => reject(payload.error));
      // The seeks must be in place before the first fetch, which follows the join.
      consumer.on(consumer.events.GROUP_JOIN, () => {
        for (const { topic, partition, low } of unread) consumer.seek({ topic, partition, offset: `${low}` });
      });
      const eachBatch: EachBatchHandler = async (payload) => {
        const { topic, partition, messages } = payload.batch;
        const range = [...unread].find((open) => open.topic === topic && open.partition === partition);
        if (!range) return;
        stall?.refresh();
        const wanted = await take(messages.flatMap(({ value }) => value ?? [])).catch(reject);
        if (Number(payload.batch.lastOffset()) + 1 >= range.high) unread.delete(range);
        if (!wanted) unread.clear();
        if (unread.size === 0) resolve();
      };
      consumer.run({ autoCommit: false, eachBatch }).catch(reject);
    });
  } finally {
    clearTimeout(stall);
    await consumer.disconnect();
  }
}
