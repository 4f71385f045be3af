import {
  asBoolean,
  asChoice,
  asHttpUrl,
  asInteger,
  asList,
  asMatching,
  asPem,
  asText,
  setting,
  type Parser,
  type SettingsOf,
} from './setting.js';

const asBrokers: Parser<string[]> = (text) =>
  asList(text).map(asMatching(/^[^/]+:\d+$/, 'a list of host:port'));

const asPairs: Parser<Record<string, string>> = (text) =>
  Object.fromEntries(
    asList(text)
      .map(asMatching(/^[\w.-]+=[^=]*$/, 'a list of name=value'))
      .map((pair) => pair.split('=') as [string, string]),
  );

export const KAFKA_SETTINGS = {
  brokers: setting('OUTLAY_KAFKA_BROKERS', 'Kafka brokers as `host:port`, separated by commas', asBrokers),
  prefix: setting(
    'OUTLAY_KAFKA_PREFIX',
    'Begins the names of topics and consumer groups',
    asMatching(/^[\w.-]{1,100}$/, 'letters, digits, dots, hyphens and underscores'),
  ).default('outlay.'),
  partitions: setting(
    'OUTLAY_KAFKA_PARTITIONS',
    'Partitions of a topic that Outlay creates',
    asInteger(1, 1_000),
  ).default('6'),
  replicationFactor: setting(
    'OUTLAY_KAFKA_REPLICATION_FACTOR',
    "Replicas of a topic that Outlay creates; -1 takes the broker's default",
    asInteger(-1, 10),
  ).default('-1'),
  topicConfig: setting(
    'OUTLAY_KAFKA_TOPIC_CONFIG',
    "Settings of a topic that Outlay creates, over its own, as `name=value` with commas between; an empty value takes the broker's default",
    asPairs,
  ).optional(),
  sessionTimeoutMs: setting(
    'OUTLAY_KAFKA_SESSION_TIMEOUT_MS',
    'How long a silent consumer keeps its partitions',
    asInteger(2_000, 300_000),
  ).default('15000'),
  tls: setting('OUTLAY_KAFKA_TLS', 'Whether to use TLS', asBoolean).default('false'),
  ca: setting('OUTLAY_KAFKA_CA', 'A CA certificate in PEM form; it turns TLS on', asPem).optional(),
  certificate: setting(
    'OUTLAY_KAFKA_CERTIFICATE',
    'A client certificate in PEM form, for mutual TLS',
    asPem,
  ).optional(),
  key: setting(
    'OUTLAY_KAFKA_KEY',
    "The client certificate's private key in PEM form, not encrypted",
    asPem,
  ).optional(),
  saslMechanism: setting(
    'OUTLAY_KAFKA_SASL_MECHANISM',
    '`plain`, `scram-sha-256`, `scram-sha-512` or `oauthbearer`',
    asChoice(['plain', 'scram-sha-256', 'scram-sha-512', 'oauthbearer']),
  ).default('scram-sha-512'),
  username: setting(
    'OUTLAY_KAFKA_USERNAME',
    'The SASL user, which turns SASL on; for `oauthbearer`, the client id',
    asText,
  ).optional(),
  password: setting(
    'OUTLAY_KAFKA_PASSWORD',
    'The SASL password; for `oauthbearer`, the client secret',
    asText,
  ).optional(),
  oauthUrl: setting(
    'OUTLAY_KAFKA_OAUTH_URL',
    'For `oauthbearer`: the token endpoint that takes the client id and secret',
    asHttpUrl,
  ).optional(),
  oauthScope: setting('OUTLAY_KAFKA_OAUTH_SCOPE', 'The scope to ask that endpoint for', asText).optional(),
  oauthToken: setting(
    'OUTLAY_KAFKA_OAUTH_TOKEN',
    'For `oauthbearer`, in place of an endpoint: a token. Its `_FILE` is read again for each login',
    asText,
  ).optional(),
  oauthExtensions: setting(
    'OUTLAY_KAFKA_OAUTH_EXTENSIONS',
    'SASL extensions that go with the token, as `name=value` with commas between',
    asPairs,
  ).optional(),
};

export type KafkaSettings = SettingsOf<typeof KAFKA_SETTINGS>;
