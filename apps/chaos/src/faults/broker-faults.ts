import { randomUUID } from 'node:crypto';
import kafkajs, { type Kafka, type PartitionOffset } from 'kafkajs';
import type { ServiceName } from '#contracts';
import { storedEvents, until, type SeparateOutlay } from '#testing';
import { PATIENCE, schemaOf, type FaultContext } from './context.js';
import { restart } from './restart.js';

const TOPIC_OF = { 'mandate-policy': 'mandates', 'payment-executor': 'payments' } as const;
const CONSUMED = {
  'mandate-policy': 'payments',
  'payment-executor': 'decisions.approved',
  ledger: 'mandates',
  reconciliation: 'payments',
} as const;

export const REWINDABLE = Object.keys(CONSUMED) as (keyof typeof CONSUMED)[];

interface Stored {
  readonly type: string;
  readonly key: string;
  readonly message: string;
}

/** What someone with the broker's keys could do to the topics. Each says whether it took effect. */
export class BrokerFaults {
  private readonly outlay: SeparateOutlay;
  private readonly kafka: Kafka;

  constructor({ outlay, topics }: FaultContext) {
    this.outlay = outlay;
    this.kafka = topics.kafka;
  }

  async duplicate(service: keyof typeof TOPIC_OF): Promise<boolean> {
    // Early in a seed the service may have published nothing yet.
    const events = await until(async () => {
      const recent = await this.recentEvents(service);
      return recent.length > 0 && recent;
    }, PATIENCE);
    await this.publish(TOPIC_OF[service], events);
    await this.publish(
      'decisions.approved',
      events.filter(({ type }) => type.startsWith('outlay.payment.approved.')),
    );
    return true;
  }

  /** Rubbish on every topic, and a real payout's approval made out for a payment that nobody decided. */
  async poison(): Promise<boolean> {
    const isPayout = ({ type, message }: Stored): boolean =>
      type.startsWith('outlay.payment.approved.') && message.includes('"rail":"payout"');
    const approval = await until(
      async () => (await this.recentEvents('mandate-policy')).find(isPayout),
      PATIENCE,
    );
    const paymentId = `pay-${randomUUID().replaceAll('-', '').slice(0, 26).toUpperCase()}`;
    const message = approval.message
      .replace(/pay-\w{26}/, paymentId)
      .replace(/"id":"[\w-]{36}"/, `"id":"${randomUUID()}"`);
    await this.publish('decisions.approved', [{ ...approval, message }]);
    for (const topic of ['mandates', 'payments', 'decisions.approved'])
      await this.publish(topic, [{ key: approval.key, message: `\0${randomUUID()}` }]);
    return true;
  }

  /** The group must be empty, so its replicas are stopped meanwhile. */
  async rewind(service: keyof typeof CONSUMED): Promise<boolean> {
    const [groupId, topic] = [this.outlay.kafkaName(service), this.outlay.kafkaName(CONSUMED[service])];
    const replicas = this.outlay.replicasOf(service);
    const admin = this.kafka.admin();
    const committed = async (): Promise<PartitionOffset[]> => {
      await admin.connect();
      return (await admin.fetchOffsets({ groupId, topics: [topic] }))[0]?.partitions ?? [];
    };
    try {
      // With nothing consumed yet, there would be nothing to repeat.
      await until(async () => (await committed()).some(({ offset }) => Number(offset) > 0), PATIENCE);
      await Promise.all(replicas.map((replica) => replica.stop()));
      return await until(async () => {
        const partitions = (await committed()).map(({ partition }) => ({ partition, offset: '0' }));
        await admin.setOffsets({ groupId, topic, partitions });
        return (await committed()).every(({ offset }) => offset === '0');
      }, PATIENCE);
    } finally {
      await Promise.all([admin.disconnect(), ...replicas.map(restart)]);
    }
  }

  /** Only published ones: sending an event ahead of the relay would be a fault of another kind. */
  private async recentEvents(service: ServiceName): Promise<Stored[]> {
    const schema = schemaOf(service);
    const newest = `(SELECT * FROM ${schema}.events WHERE seq NOT IN (SELECT seq FROM ${schema}.outbox) ORDER BY seq DESC LIMIT 40) AS newest`;
    const entries = await until(() => storedEvents(this.outlay, schema, newest));
    return entries
      .slice(-40)
      .reverse()
      .map(({ event, message }) => ({ type: event.type, key: event.partitionkey, message }));
  }

  private async publish(topic: string, events: readonly Omit<Stored, 'type'>[]): Promise<void> {
    if (events.length === 0) return;
    await until(async () => {
      const producer = this.kafka.producer({ createPartitioner: kafkajs.Partitioners.DefaultPartitioner });
      await producer.connect();
      const messages = events.map(({ key, message: value }) => ({ key, value }));
      return producer
        .send({ topic: this.outlay.kafkaName(topic), messages })
        .finally(() => producer.disconnect());
    }, PATIENCE);
  }
}
