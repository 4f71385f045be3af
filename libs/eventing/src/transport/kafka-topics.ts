import kafkajs, { type Admin, type IResourceConfigEntry, type Kafka } from 'kafkajs';
import type { Topic } from '#contracts';

export type TopicConfig = Readonly<Record<string, string>>;

/** Stated, so that no default of the broker's applies. Topics are kept whole and for ever: `outlay recover` reads them from the start. */
const NEEDED: TopicConfig = {
  'cleanup.policy': 'delete',
  'compression.type': 'producer',
  'max.message.bytes': '1048588',
  'retention.bytes': '-1',
  'retention.ms': '-1',
  'unclean.leader.election.enable': 'false',
};

/** An empty value among the overrides leaves that setting to the broker. */
export function topicConfigFor(
  replicationFactor: number,
  overrides: TopicConfig = {},
): IResourceConfigEntry[] {
  // With three replicas, two must have a message, and one broker may still be down.
  const quorum: TopicConfig = replicationFactor >= 3 ? { 'min.insync.replicas': '2' } : {};
  return Object.entries({ ...NEEDED, ...quorum, ...overrides })
    .filter(([, value]) => value !== '')
    .map(([name, value]) => ({ name, value }));
}

export interface TopicDescription {
  readonly name: string;
  /** Of the partition that has the fewest. */
  readonly replicas: number;
  readonly inSyncReplicas: number;
  /** Undefined without the ACL `DescribeConfigs`. */
  readonly config: TopicConfig | undefined;
}

/** Undefined without the ACL for it, which a service need not have. */
export async function configsOf(admin: Admin, names: readonly string[]): Promise<TopicConfig[] | undefined> {
  const resources = names.map((name) => ({ type: kafkajs.ConfigResourceTypes.TOPIC, name }));
  const described = await admin.describeConfigs({ resources, includeSynonyms: false }).catch(() => undefined);
  return described?.resources.map(({ configEntries }) =>
    Object.fromEntries(configEntries.map(({ configName, configValue }) => [configName, configValue])),
  );
}

export async function describeTopic(admin: Admin, name: string): Promise<TopicDescription> {
  const partitions = (await admin.fetchTopicMetadata({ topics: [name] })).topics.flatMap(
    (topic) => topic.partitions,
  );
  return {
    name,
    replicas: Math.min(...partitions.map(({ replicas }) => replicas.length)),
    inSyncReplicas: Math.min(...partitions.map(({ isr }) => isr.length)),
    config: (await configsOf(admin, [name]))?.[0],
  };
}

export interface TopicOptions {
  /** Begins the names of topics and consumer groups. */
  readonly prefix: string;
  readonly partitions: number;
  /** -1 leaves it to the broker. */
  readonly replicationFactor: number;
  readonly topicConfig?: TopicConfig | undefined;
}

/** Names, creates and describes the topics on the broker. */
export class KafkaTopics {
  private readonly known = new Set<Topic>();

  constructor(
    private readonly kafka: Kafka,
    private readonly options: TopicOptions,
  ) {}

  /** Those of these topics that exist, and how many brokers the cluster has. */
  async describe(topics: readonly Topic[]): Promise<{ brokers: number; topics: TopicDescription[] }> {
    return this.withAdmin(async (admin) => {
      const described: TopicDescription[] = [];
      for (const topic of await this.existing(admin, topics))
        described.push(await describeTopic(admin, this.nameOf(topic)));
      return { brokers: (await admin.describeCluster()).brokers.length, topics: described };
    });
  }

  async ensure(topics: readonly Topic[]): Promise<void> {
    if (topics.every((topic) => this.known.has(topic))) return;
    await this.withAdmin(async (admin) => {
      const existing = await this.existing(admin, topics);
      for (const topic of topics.filter((wanted) => !existing.includes(wanted))) {
        await this.createTopic(admin, topic);
      }
    });
    for (const topic of topics) this.known.add(topic);
  }

  /** The next `ensure` asks the broker again. */
  forget(): void {
    this.known.clear();
  }

  private async createTopic(admin: Admin, topic: Topic): Promise<void> {
    const { partitions: numPartitions, replicationFactor, topicConfig } = this.options;
    const configEntries = topicConfigFor(replicationFactor, topicConfig);
    try {
      await admin.createTopics({
        waitForLeaders: false,
        topics: [{ topic: this.nameOf(topic), numPartitions, replicationFactor, configEntries }],
      });
    } catch (error) {
      // kafkajs says only "Topic creation errors", and keeps the broker's reason in a list.
      const [reason] = (error as { errors?: Error[] }).errors ?? [];
      if (reason)
        (error as Error).message = `The broker refused to create ${this.nameOf(topic)}: ${reason.message}`;
      throw error;
    }
  }

  async existing(admin: Admin, topics: readonly Topic[]): Promise<Topic[]> {
    const names = await admin.listTopics();
    return topics.filter((topic) => names.includes(this.nameOf(topic)));
  }

  async withAdmin<Result>(work: (admin: Admin) => Promise<Result>): Promise<Result> {
    const admin = this.kafka.admin();
    try {
      await admin.connect();
      return await work(admin);
    } finally {
      await admin.disconnect();
    }
  }

  nameOf(topic: Topic): string {
    return this.options.prefix + topic;
  }

  topicOf(name: string): Topic {
    return name.slice(this.options.prefix.length) as Topic;
  }
}
