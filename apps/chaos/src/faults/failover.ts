import { setTimeout as sleep } from 'node:timers/promises';
import { SERVICES } from '#contracts';
import { until, type Child, type SeparateOutlay } from '#testing';
import { decisionOfRun, type Failover, type LedgerEvent } from '../evidence.js';
import { replicated, schemaOf, type Fault } from './context.js';
import { recovered, stallPublishing } from './recovery.js';

const DECISION_TOPICS = ['mandates', 'decisions.approved'];

/**
 * Promotes a replica that has fallen some seconds behind. It lacks events that were published, attempts that the executor
 * could not publish, and decisions that reached no topic or, if a leader was lost at that moment, only one of two.
 */
export const failover: Fault = (context) => {
  const losesLeader = context.random.chance(30);
  return context.turns.take(['database', 'freeze', ...(losesLeader ? ['broker'] : [])], async () => {
    const { outlay, topics, workload, record, log } = context;
    const { postgres, kafka } = replicated(context.servers);
    await postgres.addReplica();
    const doomed = await workload.newSpender('revoked');
    const names = DECISION_TOPICS.map((topic) => outlay.kafkaName(topic));
    const before = await Promise.all(names.map((name) => topics.ranges(name)));
    const window: Failover = { fromMs: performance.now(), toMs: Infinity, published: [] };
    record.failovers.push(window);

    await postgres.stallReplication();
    await sleep(1_500);
    await stallPublishing(outlay, ['payment-executor']);
    await sleep(3_500);
    let lostLeader: Promise<Child> | undefined;
    if (losesLeader) lostLeader = kafka.killLeader(outlay.kafkaName('mandates'));
    else await stallPublishing(outlay, SERVICES);
    // It must either survive, or not be answered as confirmed.
    const revoking = workload.revoke(doomed);
    await sleep(2_000);
    const written = await countEvents(outlay);
    await postgres.promote();
    window.toMs = performance.now();
    const forgotten = written - (await countEvents(outlay));
    log(`the promoted replica lacks ${forgotten} events${losesLeader ? ', and a leader was lost' : ''}`);

    await (await lostLeader)?.start();
    await Promise.all([recovered(context), kafka.inSync(), revoking]);
    const messages = await Promise.all(names.map((name, at) => topics.readSince(name, before[at] ?? [])));
    window.published.push(...messages.flat().flatMap(subjectOf));
    return forgotten > 0;
  });
};

async function countEvents(outlay: SeparateOutlay): Promise<number> {
  const counts = SERVICES.map(
    (service) => `(SELECT coalesce(sum(size), 0) FROM ${schemaOf(service)}.events)`,
  );
  const [row] = await until(() => outlay.sql<{ events: string }>(`SELECT ${counts.join(' + ')} AS events`));
  return Number(row?.events);
}

/** The payment that a message is about, the mandate that it revokes, or the run that it decides or ends. Rubbish is about nothing. */
function subjectOf(message: string): string[] {
  if (!message.startsWith('{')) return [];
  const { type, data } = (JSON.parse(message) as { event: LedgerEvent }).event;
  if (/^outlay\.run\.(decided|checked)\./.test(type)) return [decisionOfRun(data.runId ?? '')];
  if (type.startsWith('outlay.run.ended.')) return [data.runId ?? ''];
  const subject = type === 'outlay.mandate.revoked.v1' ? data.mandateId : data.paymentId;
  return subject === undefined ? [] : [subject];
}
