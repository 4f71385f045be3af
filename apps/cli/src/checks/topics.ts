import { MAX_MESSAGE_BYTES, type TopicDescription } from '#eventing';
import { failed, passed, warned, type CheckResult } from './result.js';

const CODECS = ['producer', 'uncompressed', 'gzip', 'snappy', 'lz4', 'zstd'];

interface Topic extends TopicDescription {
  readonly config: NonNullable<TopicDescription['config']>;
}

/** Gives what is wrong with one topic, if anything is. */
type Rule = (topic: Topic, brokers: number) => CheckResult | undefined;

const alter = (name: string, setting: string): string =>
  `kafka-configs.sh --bootstrap-server "$BROKER" --alter --topic ${name} --add-config ${setting}`;

const compression: Rule = ({ name, config: { 'compression.type': codec = 'producer' } }) =>
  CODECS.includes(codec)
    ? undefined
    : failed(
        'compression',
        `${name} is compressed with ${codec}, which Outlay cannot read.`,
        alter(name, 'compression.type=producer'),
      );

const cleanupPolicy: Rule = ({ name, config }) =>
  config['cleanup.policy']?.includes('compact')
    ? failed(
        'cleanup policy',
        `${name} is compacted, which drops all but the last event of each mandate.`,
        alter(name, 'cleanup.policy=delete'),
      )
    : undefined;

const retention: Rule = ({ name, config }) => {
  const limits = ['retention.ms', 'retention.bytes'].filter((limit) => Number(config[limit]) >= 0);
  if (limits.length === 0) return undefined;
  const stated = limits.map((limit) => `${limit}=${config[limit]}`).join(' and ');
  return warned(
    'retention',
    `${name} has ${stated}. Recovering from a backup older than what it holds needs a ledger export.`,
    alter(name, limits.map((limit) => `${limit}=-1`).join(',')),
  );
};

const messageSize: Rule = ({ name, config: { 'max.message.bytes': bytes } }) =>
  Number(bytes) < MAX_MESSAGE_BYTES
    ? warned(
        'message size',
        `${name} takes ${bytes} bytes, so the largest requests are refused.`,
        alter(name, 'max.message.bytes=1048588'),
      )
    : undefined;

const replication: Rule = ({ name, replicas, inSyncReplicas, config }, brokers) => {
  const warn = (detail: string, mend: string): CheckResult =>
    warned('replication', `${name} ${detail}`, mend);
  if (replicas < Math.min(3, brokers))
    return warn(
      `has ${replicas} replicas on ${brokers} brokers.`,
      'Reassign its partitions, and set OUTLAY_KAFKA_REPLICATION_FACTOR=3.',
    );
  if (inSyncReplicas < replicas)
    return warn(`has ${inSyncReplicas} of ${replicas} replicas in sync.`, 'Bring the other brokers back.');
  return replicas > 1 && config['unclean.leader.election.enable'] === 'true'
    ? warn('may elect a leader that lacks messages.', alter(name, 'unclean.leader.election.enable=false'))
    : undefined;
};

const inSyncMinimum: Rule = ({ name, replicas, inSyncReplicas, config }) => {
  const [check, minimum] = ['min.insync.replicas', Number(config['min.insync.replicas'] ?? 1)];
  const mend = alter(name, `${check}=${replicas >= 3 ? 2 : 1}`);
  if (minimum > inSyncReplicas)
    return failed(
      check,
      `${name} needs ${minimum} replicas in sync for a write, and has ${inSyncReplicas}.`,
      minimum > replicas ? mend : 'Bring the other brokers back.',
    );
  if (replicas >= 3 && minimum < 2)
    return warned(check, `${name} acknowledges a message that only one broker has.`, mend);
  return replicas > 1 && minimum === replicas
    ? warned(check, `${name} takes no writes while any of its brokers is down.`, mend)
    : undefined;
};

const RULES: readonly (readonly [check: string, rule: Rule, state: (topic: Topic) => string])[] = [
  ['compression', compression, ({ config }) => config['compression.type'] ?? 'not stated'],
  ['cleanup policy', cleanupPolicy, ({ config }) => config['cleanup.policy'] ?? 'not stated'],
  ['retention', retention, () => 'no limit stated'],
  ['message size', messageSize, ({ config }) => config['max.message.bytes'] ?? 'not stated'],
  [
    'replication',
    replication,
    ({ replicas }) => (replicas === 1 ? '1 replica, on the only broker' : `${replicas} replicas`),
  ],
  ['min.insync.replicas', inSyncMinimum, ({ config }) => config['min.insync.replicas'] ?? 'not stated'],
];

export function checkTopics(described: readonly TopicDescription[], brokers: number): CheckResult[] {
  const topics = described.filter((topic): topic is Topic => topic.config !== undefined);
  const unreadable = described
    .filter(({ config }) => config === undefined)
    .map(({ name }) =>
      warned('topic settings', `Those of ${name} cannot be read.`, 'Grant the ACL DescribeConfigs on it.'),
    );
  if (topics.length === 0) return unreadable;
  const results = RULES.flatMap(([check, rule, state]) => {
    const faults = topics.flatMap((topic) => rule(topic, brokers) ?? []);
    return faults.length > 0
      ? faults
      : [passed(check, `${topics.map((topic) => `${topic.name}: ${state(topic)}`).join('; ')}.`)];
  });
  return [...unreadable, ...results];
}
