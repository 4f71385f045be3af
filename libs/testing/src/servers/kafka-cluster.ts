import type { PartitionMetadata } from 'kafkajs';
import type { Child } from '../child.js';
import { KafkaTopics } from './kafka-topics.js';
import { brokerClassPath, newClusterId, newKafkaNode, startKafkaNode, type LocalKafka } from './kafka.js';

const NODE_IDS = [1, 2, 3];

/** What the manual asks of a production cluster, with short timeouts so that elections take seconds. */
const PROPERTIES = {
  'default.replication.factor': '3',
  'offsets.topic.replication.factor': '3',
  'min.insync.replicas': '2',
  'unclean.leader.election.enable': 'false',
  'replica.lag.time.max.ms': '10000',
  'replica.fetch.backoff.ms': '200',
  'leader.imbalance.check.interval.seconds': '10',
  'num.network.threads': '1',
  'num.io.threads': '2',
};

/** Three KRaft nodes on loopback, each a broker and a controller. Topics have three replicas, of which two must acknowledge. */
export class KafkaCluster {
  /** A list with commas. */
  readonly brokers: string;
  private readonly topics: KafkaTopics;

  private constructor(private readonly nodes: readonly LocalKafka[]) {
    this.brokers = nodes.map(({ brokers }) => brokers).join();
    this.topics = new KafkaTopics(this.brokers);
  }

  static async start(): Promise<KafkaCluster> {
    // Fetched once, before three nodes ask for it.
    await brokerClassPath();
    const cluster = { id: newClusterId(), nodes: await Promise.all(NODE_IDS.map(newKafkaNode)), heapMb: 384 };
    const options = { properties: () => PROPERTIES };
    return new KafkaCluster(
      await Promise.all(cluster.nodes.map((node) => startKafkaNode(node, cluster, options))),
    );
  }

  /** Kills the leader of a partition, and gives its process, to be started again, once another broker leads. */
  async killLeader(topic: string, partition = 0): Promise<Child> {
    const old = await this.leaderOf(topic, partition);
    const { server } = this.nodes[NODE_IDS.indexOf(old)] as LocalKafka;
    await server.kill();
    await this.leaderOf(topic, partition, old);
    return server;
  }

  /** Resolves when every replica of every partition has caught up, so that another broker may be lost. */
  async inSync(): Promise<void> {
    await this.topics.withAdmin(async (admin) => {
      const { topics } = await admin.fetchTopicMetadata();
      return topics
        .flatMap(({ partitions }) => partitions)
        .every(({ isr, replicas }) => isr.length === replicas.length);
    });
  }

  /** Kills all three at once, and starts them again. */
  async crashAndRestart(): Promise<void> {
    await Promise.all(this.nodes.map(({ server }) => server.kill()));
    await Promise.all(this.nodes.map(({ server }) => server.start()));
    await this.inSync();
  }

  async stop(): Promise<void> {
    await Promise.all(this.nodes.map((node) => node.stop()));
  }

  private leaderOf(topic: string, partition: number, otherThan?: number): Promise<number> {
    const isLed = ({ partitionId, leader }: PartitionMetadata): boolean =>
      partitionId === partition && NODE_IDS.includes(leader) && leader !== otherThan;
    return this.topics.withAdmin(
      async (admin) =>
        (await admin.fetchTopicMetadata({ topics: [topic] })).topics[0]?.partitions.find(isLed)?.leader,
    );
  }
}
