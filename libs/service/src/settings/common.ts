import { z } from 'zod';
import { SERVICES } from '#contracts';
import type { TrustedKey } from '#eventing';
import { keyIdOf, readSigningKey } from '#signing';
import {
  asBoolean,
  asChoice,
  asHttpUrl,
  asInteger,
  asMatching,
  asPem,
  asText,
  setting,
  type Parser,
  type SettingsOf,
} from './setting.js';

const TrustedKeys = z.object({
  keys: z.array(
    z.object({
      kty: z.literal('OKP'),
      crv: z.literal('Ed25519'),
      x: z.string().length(43),
      service: z.enum(SERVICES),
    }),
  ),
});

const asTrustedKeys: Parser<TrustedKey[]> = (text) => {
  try {
    return TrustedKeys.parse(JSON.parse(text)).keys.map((key) => ({ ...key, kid: keyIdOf(key.x) }));
  } catch {
    throw new Error('must be a JWKS of Ed25519 keys, each with a "service", as "outlay init" writes it');
  }
};

const asPostgresUrl: Parser<string> = (text) => {
  if (!/^postgres(ql)?:\/\//.test(text) || !URL.canParse(text)) throw new Error('must be a postgres:// URL');
  return text;
};

const asPort = asInteger(0, 65_535);

export const DEPLOYMENT_SETTING = setting(
  'OUTLAY_DEPLOYMENT',
  "This deployment's name. Mandates and events are bound to it, so it never changes",
  asMatching(/^[a-z0-9][a-z0-9.-]{0,62}$/, 'lower-case letters, digits, dots and hyphens'),
);

export const COMMON_SETTINGS = {
  deployment: DEPLOYMENT_SETTING,
  signingKey: setting(
    'OUTLAY_SIGNING_KEY',
    "This service's Ed25519 private key, in PEM form",
    readSigningKey,
  ),
  trustedKeys: setting(
    'OUTLAY_TRUSTED_KEYS',
    "A JWKS of every service's public keys, retired ones too",
    asTrustedKeys,
  ),
  host: setting('OUTLAY_HOST', 'The address to listen on', asText).default('127.0.0.1'),
  port: setting('OUTLAY_PORT', 'The port to listen on', asPort).default('8080'),
  metricsPort: setting(
    'OUTLAY_METRICS_PORT',
    'A port that serves `/metrics`, without authentication',
    asPort,
  ).optional(),
  metricsHost: setting(
    'OUTLAY_METRICS_HOST',
    'The address that serves metrics, where it is not `OUTLAY_HOST`',
    asText,
  ).optional(),
  logLevel: setting(
    'OUTLAY_LOG_LEVEL',
    '`debug`, `info`, `warn` or `error`',
    asChoice(['debug', 'info', 'warn', 'error']),
  ).default('info'),
  otlpUrl: setting(
    'OUTLAY_OTLP_URL',
    'An OTLP/HTTP collector for traces, without `/v1/traces`',
    asHttpUrl,
  ).optional(),
  migrateOnStart: setting(
    'OUTLAY_MIGRATE_ON_START',
    'Whether a service runs its own migrations',
    asBoolean,
  ).default('true'),
  drainMs: setting(
    'OUTLAY_DRAIN_MS',
    'How long to go on serving after SIGTERM while not ready, so that load balancers can react',
    asInteger(0, 60_000),
  ).default('0'),
};
export type CommonSettings = SettingsOf<typeof COMMON_SETTINGS>;

export const DATABASE_SETTINGS = {
  url: setting('OUTLAY_DATABASE_URL', 'The Postgres URL; add `?sslmode=verify-full` for TLS', asPostgresUrl),
  password: setting('OUTLAY_DATABASE_PASSWORD', 'The password, where the URL has none', asText).optional(),
  ca: setting(
    'OUTLAY_DATABASE_CA',
    'A CA certificate in PEM form; it turns verified TLS on',
    asPem,
  ).optional(),
  poolSize: setting('OUTLAY_DATABASE_POOL_SIZE', 'Connections per replica', asInteger(4, 200)).default('10'),
};

/** Several services take it, and it must be the same on all of them. */
export const SEPARATE_DUTIES = setting(
  'OUTLAY_SEPARATE_DUTIES',
  'Whether only people from the identity provider approve, and never what they had a hand in',
  asBoolean,
).default('false');
