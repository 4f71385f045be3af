import { createSecureContext } from 'node:tls';
import { oauthBearer, type KafkaConnection, type KafkaOptions } from '#eventing';
import { readSettings, SettingsError, type Environment } from '#settings';
import { KafkaSettings } from '../settings/kafka.js';
import { clientCredentialTokens } from './oauth-tokens.js';

const wrong = (problem: string): SettingsError => new SettingsError([problem]);

function tlsOf({ tls, ca, certificate: cert, key }: KafkaSettings): KafkaConnection['ssl'] {
  if (!cert && !key) return ca ? { ca } : tls;
  if (!cert || !key) throw wrong('OUTLAY_KAFKA_CERTIFICATE and OUTLAY_KAFKA_KEY must be set together');
  try {
    createSecureContext({ cert, key });
  } catch {
    throw wrong('OUTLAY_KAFKA_KEY must be the key of OUTLAY_KAFKA_CERTIFICATE, and not encrypted');
  }
  return { ca, cert, key };
}

function tokensOf(settings: KafkaSettings, environment: Environment): () => string | Promise<string> {
  const { oauthUrl: url, oauthToken, oauthScope: scope, username: id, password: secret } = settings;
  // The platform replaces such a file before its token ends.
  if (oauthToken && !url)
    return () => readSettings(KafkaSettings, environment, ['oauthToken']).oauthToken ?? '';
  if (url && id && secret && !oauthToken) return clientCredentialTokens({ url, id, secret, scope });
  throw wrong(
    'OUTLAY_KAFKA_SASL_MECHANISM is oauthbearer, so set either OUTLAY_KAFKA_OAUTH_URL with OUTLAY_KAFKA_USERNAME and OUTLAY_KAFKA_PASSWORD, or OUTLAY_KAFKA_OAUTH_TOKEN',
  );
}

function saslOf(settings: KafkaSettings, environment: Environment): KafkaConnection['sasl'] {
  const { saslMechanism: mechanism, username, password, oauthExtensions: extensions } = settings;
  if ((username === undefined) !== (password === undefined))
    throw wrong('OUTLAY_KAFKA_USERNAME and OUTLAY_KAFKA_PASSWORD must be set together');
  if (mechanism === 'oauthbearer') return oauthBearer(tokensOf(settings, environment), extensions);
  // The client secret would go to the broker as a password.
  if (settings.oauthUrl || settings.oauthToken)
    throw wrong('OUTLAY_KAFKA_SASL_MECHANISM must be oauthbearer where an OAuth endpoint or token is set');
  return username && password ? { mechanism: mechanism as 'plain', username, password } : undefined;
}

export function kafkaOptionsFrom(environment: Environment): KafkaOptions {
  const settings = readSettings(KafkaSettings, environment);
  const { brokers, prefix, partitions, replicationFactor, sessionTimeoutMs, topicConfig } = settings;
  const connection = { brokers, ssl: tlsOf(settings), sasl: saslOf(settings, environment) };
  return { connection, prefix, partitions, replicationFactor, sessionTimeoutMs, topicConfig };
}
