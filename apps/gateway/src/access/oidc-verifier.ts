import { Inject, Injectable } from '@nestjs/common';
import {
  createLocalJWKSet,
  createRemoteJWKSet,
  customFetch,
  errors,
  jwtVerify,
  type JWTPayload,
  type JWTVerifyGetKey,
} from 'jose';
import type { Caller } from '#contracts';
import { causeOf } from '#eventing';
import { ClockWorker, egress, Problem, SETTINGS } from '#service';
import type { GatewaySettings } from '../settings.js';
import { identify } from './claims.js';
import { unauthenticated } from './key-verifier.js';
import { idOfRule } from './openers.js';

const ALGORITHMS = ['RS256', 'RS384', 'RS512', 'PS256', 'PS384', 'PS512', 'ES256', 'ES384', 'ES512', 'EdDSA'];
const ISSUER_FAULTS = ['ERR_JOSE_GENERIC', 'ERR_JWKS_TIMEOUT', 'ERR_JWKS_INVALID'];

/** Accepts JWTs from one OIDC issuer, such as a Kubernetes cluster's for its service accounts. */
@Injectable()
export class OidcVerifier {
  private readonly ruleIds = new WeakMap<Caller, string>();
  private keys: Promise<JWTVerifyGetKey> | undefined;

  constructor(
    @Inject(SETTINGS) private readonly settings: GatewaySettings,
    private readonly clock: ClockWorker,
  ) {}

  /** `resource` is an audience that this request accepts besides the configured one. */
  async callerFor(token: string, resource?: string): Promise<Caller> {
    const { oidcIssuer: issuer, oidcAudience: audience } = this.settings;
    if (issuer === undefined) throw unauthenticated('This is not an Outlay key. Keys begin with "outlay_".');
    let claims: JWTPayload;
    try {
      const getKey: JWTVerifyGetKey = async (...header) => (await this.issuerKeys(issuer))(...header);
      const checks = {
        issuer,
        audience: [audience ?? [], resource ?? []].flat(),
        algorithms: ALGORITHMS,
        requiredClaims: ['exp', 'sub'],
        clockTolerance: 5,
        currentDate: new Date(this.clock.databaseMs()),
      };
      claims = (await jwtVerify(token, getKey, checks)).payload;
    } catch (error) {
      if (error instanceof errors.JOSEError && !ISSUER_FAULTS.includes(error.code))
        throw unauthenticated(`The token is refused: ${error.message}.`);
      throw Problem.unavailable(`The OIDC issuer's keys cannot be read: ${causeOf(error)}.`);
    }
    const identity = identify(claims, this.settings);
    if (!identity) throw Problem.forbidden('The token is valid, but OUTLAY_OIDC_ROLES gives it no role.');
    const { caller, rule } = identity;
    this.ruleIds.set(caller, idOfRule(issuer, rule));
    return caller;
  }

  /** The rule that admitted this caller, if it came with a token. */
  ruleIdOf(caller: Caller): string | undefined {
    return this.ruleIds.get(caller);
  }

  private issuerKeys(issuer: string): Promise<JWTVerifyGetKey> {
    const { oidcKeys } = this.settings;
    this.keys ??= oidcKeys ? Promise.resolve(createLocalJWKSet(oidcKeys)) : discover(issuer);
    this.keys.catch(() => (this.keys = undefined));
    return this.keys;
  }
}

async function discover(issuer: string): Promise<JWTVerifyGetKey> {
  const url = `${issuer.replace(/\/$/, '')}/.well-known/openid-configuration`;
  const response = await egress.fetch(url, { signal: AbortSignal.timeout(5_000) });
  if (!response.ok) throw new Error(`discovery answered ${response.status}`);
  const { jwks_uri: keysUrl } = (await response.json()) as { jwks_uri: string };
  return createRemoteJWKSet(new URL(keysUrl), { [customFetch]: egress.fetch });
}
