import { randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Child, mustRun } from '../child.js';
import { findProgram, freePort, PROJECT_ROOT, removeFolder, scratchFolder } from '../scratch.js';

export const KAFKA_VERSION = '4.4.0';
const JARS = join(PROJECT_ROOT, '.cache', `kafka-${KAFKA_VERSION}`);

const POM = `<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>outlay</groupId><artifactId>test-broker</artifactId><version>1</version>
  <dependencies>
    <dependency><groupId>org.apache.kafka</groupId><artifactId>kafka_2.13</artifactId><version>${KAFKA_VERSION}</version></dependency>
    <dependency><groupId>org.slf4j</groupId><artifactId>slf4j-simple</artifactId><version>1.7.36</version></dependency>
  </dependencies>
</project>`;

export function canRunLocalKafka(): boolean {
  return findProgram('java') !== undefined && (existsSync(JARS) || findProgram('mvn') !== undefined);
}

/** Apache's own broker jars, fetched once by Maven. */
export async function brokerClassPath(): Promise<string> {
  if (!existsSync(JARS)) {
    const staging = `${JARS}.${process.pid}`;
    mkdirSync(staging, { recursive: true });
    try {
      writeFileSync(join(staging, 'pom.xml'), POM);
      await mustRun('mvn', ['-q', '-B', 'dependency:copy-dependencies', '-DoutputDirectory=jars'], {
        cwd: staging,
      });
      if (!existsSync(JARS)) renameSync(join(staging, 'jars'), JARS);
    } finally {
      removeFolder(staging);
    }
  }
  return join(JARS, '*');
}

export interface LocalKafka {
  readonly brokers: string;
  /** The broker, which a test may kill and start again on the same data. */
  readonly server: Child;
  stop(): Promise<void>;
}

export interface LocalKafkaOptions {
  /** Broker properties that replace or add to the plain ones. */
  readonly properties?: (ports: { broker: number; controller: number }) => Record<string, string>;
  readonly formatArguments?: readonly string[];
  readonly javaArguments?: readonly string[];
}

export interface KafkaNode {
  readonly id: number;
  readonly ports: { readonly broker: number; readonly controller: number };
}

export const newClusterId = (): string => randomBytes(16).toString('base64url').replace(/^-/, 'A');

export async function newKafkaNode(id: number): Promise<KafkaNode> {
  return { id, ports: { broker: await freePort(), controller: await freePort() } };
}

/** One KRaft node, broker and controller, on loopback. */
export async function startLocalKafka(options: LocalKafkaOptions = {}): Promise<LocalKafka> {
  const node = await newKafkaNode(1);
  return startKafkaNode(node, { id: newClusterId(), nodes: [node], heapMb: 768 }, options);
}

/** Resolves once a majority of the cluster's nodes are up. */
export async function startKafkaNode(
  { id, ports }: KafkaNode,
  cluster: { readonly id: string; readonly nodes: readonly KafkaNode[]; readonly heapMb: number },
  options: LocalKafkaOptions,
): Promise<LocalKafka> {
  const classPath = await brokerClassPath();
  const folder = scratchFolder('kafka');
  const properties = {
    'process.roles': 'broker,controller',
    'node.id': `${id}`,
    'controller.quorum.voters': cluster.nodes
      .map((node) => `${node.id}@127.0.0.1:${node.ports.controller}`)
      .join(),
    'controller.listener.names': 'CONTROLLER',
    listeners: `PLAINTEXT://127.0.0.1:${ports.broker},CONTROLLER://127.0.0.1:${ports.controller}`,
    'log.dirs': join(folder, 'log'),
    'auto.create.topics.enable': 'false',
    'offsets.topic.replication.factor': '1',
    'offsets.topic.num.partitions': '1',
    'group.initial.rebalance.delay.ms': '0',
    'group.min.session.timeout.ms': '1000',
    'broker.session.timeout.ms': '4000',
    'broker.heartbeat.interval.ms': '500',
    'log.cleaner.dedupe.buffer.size': '4194304',
    ...options.properties?.(ports),
  };
  const file = join(folder, 'server.properties');
  writeFileSync(
    file,
    Object.entries(properties)
      .map(([name, value]) => `${name}=${value}\n`)
      .join(''),
  );
  const java = [
    `-Xmx${cluster.heapMb}m`,
    '-XX:+UseSerialGC',
    '-XX:TieredStopAtLevel=1',
    '-Djava.net.preferIPv4Stack=true',
    ...(options.javaArguments ?? []),
    '-cp',
    classPath,
  ];
  const format = ['format', '-t', cluster.id, '-c', file];
  await mustRun('java', [...java, 'kafka.tools.StorageTool', ...format, ...(options.formatArguments ?? [])]);
  const server: Child = new Child('java', [...java, 'kafka.Kafka', file], {}, () =>
    server.output.includes('Kafka Server started'),
  );
  await server.start();
  return {
    brokers: `127.0.0.1:${ports.broker}`,
    server,
    stop: async () => {
      await server.kill();
      removeFolder(folder);
    },
  };
}
