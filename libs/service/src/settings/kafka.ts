import {
  IsHttpUrl,
  IsList,
  IsOneOf,
  IsPem,
  IsTrueOrFalse,
  IsWholeNumber,
  listIn,
  Matches,
  OptionalSetting,
  ParsedBy,
  Setting,
} from '#settings';

function pairsIn(text: string): Record<string, string> {
  const pairs = listIn(text);
  if (!pairs.every((pair) => /^[\w.-]+=[^=]*$/.test(pair))) throw new Error('must be a list of name=value');
  return Object.fromEntries(pairs.map((pair) => pair.split('=') as [string, string]));
}

export class KafkaSettings {
  @Setting('OUTLAY_KAFKA_BROKERS', 'Kafka brokers as `host:port`, separated by commas')
  @IsList()
  @Matches(/^[^/]+:\d+$/, { each: true, message: 'must be a list of host:port' })
  readonly brokers!: string[];

  @Setting('OUTLAY_KAFKA_PREFIX', 'Begins the names of topics and consumer groups')
  @Matches(/^[\w.-]{1,100}$/, { message: 'must be letters, digits, dots, hyphens and underscores' })
  readonly prefix: string = 'outlay.';

  @Setting('OUTLAY_KAFKA_PARTITIONS', 'Partitions of a topic that Outlay creates')
  @IsWholeNumber(1, 1_000)
  readonly partitions: number = 6;

  @Setting(
    'OUTLAY_KAFKA_REPLICATION_FACTOR',
    "Replicas of a topic that Outlay creates; -1 takes the broker's default",
  )
  @IsWholeNumber(-1, 10)
  readonly replicationFactor: number = -1;

  @OptionalSetting(
    'OUTLAY_KAFKA_TOPIC_CONFIG',
    "Settings of a topic that Outlay creates, over its own, as `name=value` with commas between; an empty value takes the broker's default",
  )
  @ParsedBy(pairsIn)
  readonly topicConfig?: Record<string, string>;

  @Setting('OUTLAY_KAFKA_SESSION_TIMEOUT_MS', 'How long a silent consumer keeps its partitions')
  @IsWholeNumber(2_000, 300_000)
  readonly sessionTimeoutMs: number = 15_000;

  @Setting('OUTLAY_KAFKA_TLS', 'Whether to use TLS')
  @IsTrueOrFalse()
  readonly tls: boolean = false;

  @OptionalSetting('OUTLAY_KAFKA_CA', 'A CA certificate in PEM form; it turns TLS on')
  @IsPem()
  readonly ca?: string;

  @OptionalSetting('OUTLAY_KAFKA_CERTIFICATE', 'A client certificate in PEM form, for mutual TLS')
  @IsPem()
  readonly certificate?: string;

  @OptionalSetting('OUTLAY_KAFKA_KEY', "The client certificate's private key in PEM form, not encrypted")
  @IsPem()
  readonly key?: string;

  @Setting('OUTLAY_KAFKA_SASL_MECHANISM', '`plain`, `scram-sha-256`, `scram-sha-512` or `oauthbearer`')
  @IsOneOf(['plain', 'scram-sha-256', 'scram-sha-512', 'oauthbearer'])
  readonly saslMechanism: 'plain' | 'scram-sha-256' | 'scram-sha-512' | 'oauthbearer' = 'scram-sha-512';

  @OptionalSetting(
    'OUTLAY_KAFKA_USERNAME',
    'The SASL user, which turns SASL on; for `oauthbearer`, the client id',
  )
  readonly username?: string;

  @OptionalSetting('OUTLAY_KAFKA_PASSWORD', 'The SASL password; for `oauthbearer`, the client secret')
  readonly password?: string;

  @OptionalSetting(
    'OUTLAY_KAFKA_OAUTH_URL',
    'For `oauthbearer`: the token endpoint that takes the client id and secret',
  )
  @IsHttpUrl()
  readonly oauthUrl?: string;

  @OptionalSetting('OUTLAY_KAFKA_OAUTH_SCOPE', 'The scope to ask that endpoint for')
  readonly oauthScope?: string;

  @OptionalSetting(
    'OUTLAY_KAFKA_OAUTH_TOKEN',
    'For `oauthbearer`, in place of an endpoint: a token. Its `_FILE` is read again for each login',
  )
  readonly oauthToken?: string;

  @OptionalSetting(
    'OUTLAY_KAFKA_OAUTH_EXTENSIONS',
    'SASL extensions that go with the token, as `name=value` with commas between',
  )
  @ParsedBy(pairsIn)
  readonly oauthExtensions?: Record<string, string>;
}
