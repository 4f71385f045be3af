import { applyDecorators } from '@nestjs/common';
import { SERVICES, type ServiceName } from '#contracts';
import type { TrustedKey } from '#eventing';
import {
  Equals,
  IsHttpUrl,
  IsIn,
  IsOneOf,
  IsPem,
  IsTrueOrFalse,
  IsWholeNumber,
  itemsAs,
  Length,
  Matches,
  OptionalSetting,
  ParsedBy,
  Satisfies,
  Setting,
} from '#settings';
import { keyIdOf, readSigningKey, type SigningKey } from '#signing';

class TrustedJwk {
  @Equals('OKP') readonly kty!: 'OKP';
  @Equals('Ed25519') readonly crv!: 'Ed25519';
  @Length(43, 43) readonly x!: string;
  @IsIn(SERVICES) readonly service!: ServiceName;
}

function trustedKeysIn(text: string): TrustedKey[] {
  const { keys } = JSON.parse(text) as { keys?: unknown };
  return itemsAs(TrustedJwk, keys).map((key) => ({ ...key, kid: keyIdOf(key.x) }));
}

export class CommonSettings {
  @Setting(
    'OUTLAY_DEPLOYMENT',
    "This deployment's name. Mandates and events are bound to it, so it never changes",
  )
  @Matches(/^[a-z0-9][a-z0-9.-]{0,62}$/, { message: 'must be lower-case letters, digits, dots and hyphens' })
  readonly deployment!: string;

  @Setting('OUTLAY_SIGNING_KEY', "This service's Ed25519 private key, in PEM form")
  @ParsedBy(readSigningKey)
  readonly signingKey!: SigningKey;

  @Setting('OUTLAY_TRUSTED_KEYS', "A JWKS of every service's public keys, retired ones too")
  @ParsedBy(
    trustedKeysIn,
    'must be a JWKS of Ed25519 keys, each with a "service", as "outlay init" writes it',
  )
  readonly trustedKeys!: TrustedKey[];

  @Setting('OUTLAY_HOST', 'The address to listen on')
  readonly host: string = '127.0.0.1';

  @Setting('OUTLAY_PORT', 'The port to listen on')
  @IsWholeNumber(0, 65_535)
  readonly port: number = 8080;

  @OptionalSetting('OUTLAY_METRICS_PORT', 'A port that serves `/metrics`, without authentication')
  @IsWholeNumber(0, 65_535)
  readonly metricsPort?: number;

  @OptionalSetting('OUTLAY_METRICS_HOST', 'The address that serves metrics, where it is not `OUTLAY_HOST`')
  readonly metricsHost?: string;

  @Setting('OUTLAY_LOG_LEVEL', '`debug`, `info`, `warn` or `error`')
  @IsOneOf(['debug', 'info', 'warn', 'error'])
  readonly logLevel: 'debug' | 'info' | 'warn' | 'error' = 'info';

  @OptionalSetting('OUTLAY_OTLP_URL', 'An OTLP/HTTP collector for traces, without `/v1/traces`')
  @IsHttpUrl()
  readonly otlpUrl?: string;

  @Setting('OUTLAY_MIGRATE_ON_START', 'Whether a service runs its own migrations')
  @IsTrueOrFalse()
  readonly migrateOnStart: boolean = true;

  @Setting(
    'OUTLAY_DRAIN_MS',
    'How long to go on serving after SIGTERM while not ready, so that load balancers can react',
  )
  @IsWholeNumber(0, 60_000)
  readonly drainMs: number = 0;
}

export class DatabaseSettings {
  @Setting('OUTLAY_DATABASE_URL', 'The Postgres URL; add `?sslmode=verify-full` for TLS')
  @Satisfies((text) => /^postgres(ql)?:\/\//.test(text) && URL.canParse(text), 'must be a postgres:// URL')
  readonly url!: string;

  @OptionalSetting('OUTLAY_DATABASE_PASSWORD', 'The password, where the URL has none')
  readonly password?: string;

  @OptionalSetting('OUTLAY_DATABASE_CA', 'A CA certificate in PEM form; it turns verified TLS on')
  @IsPem()
  readonly ca?: string;

  @Setting(
    'OUTLAY_DATABASE_POOL_SIZE',
    'Connections per replica. Up to 3 more are kept for publishing and for a freeze',
  )
  @IsWholeNumber(4, 200)
  readonly poolSize: number = 10;
}

/** Several services take it, and it must be the same on all of them. */
export const SeparateDuties = (): PropertyDecorator =>
  applyDecorators(
    Setting(
      'OUTLAY_SEPARATE_DUTIES',
      'Whether only people from the identity provider approve, and never what they had a hand in',
    ),
    IsTrueOrFalse(),
  );
