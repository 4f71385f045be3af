import kafkajs, { type Admin, type IResourceConfigEntry } from 'kafkajs';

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

export async function describeTopic(admin: Admin, name: string): Promise<TopicDescription> {
  const partitions = (await admin.fetchTopicMetadata({ topics: [name] })).topics.flatMap(
    (topic) => topic.partitions,
  );
  const described = await admin
    .describeConfigs({
      resources: [{ type: kafkajs.ConfigResourceTypes.TOPIC, name }],
      includeSynonyms: false,
    })
    .catch(() => undefined);
  const entries = described?.resources[0]?.configEntries;
  return {
    name,
    replicas: Math.min(...partitions.map(({ replicas }) => replicas.length)),
    inSyncReplicas: Math.min(...partitions.map(({ isr }) => isr.length)),
    config:
      entries && Object.fromEntries(entries.map(({ configName, configValue }) => [configName, configValue])),
  };
}
