import { createPublicKey, hash, type KeyObject } from 'node:crypto';
import { CompactSign, compactVerify, decodeProtectedHeader } from 'jose';
import { IssuerJwk, type Parsed, type Terms } from '#contracts';
import { canonicalJson, JsonError, parseStrictJson, sha256Hex } from '#signing';
import { checkTerms, MAX_TERMS_BYTES } from './validation.js';

/** The name under which a deployment signs plain terms. */
export const OWN_ISSUER = 'self';

export interface IssuerKey {
  readonly name: string;
  readonly publicKey: IssuerJwk;
}

export interface VerifiedTerms {
  readonly issuer: string;
  readonly terms: Terms;
  readonly jws: string;
}

/** Undefined unless it is an Ed25519 or P-256 key. Private members are dropped. */
export function issuerJwkOf(key: KeyObject): IssuerJwk | undefined {
  return IssuerJwk.safeParse(key.export({ format: 'jwk' })).data;
}

/** The RFC 7638 thumbprint. */
export const issuerIdOf = (publicKey: IssuerJwk): string =>
  hash('sha256', canonicalJson(publicKey), 'base64url');

const algorithmOf = ({ kty }: IssuerJwk): string => (kty === 'OKP' ? 'EdDSA' : 'ES256');

/**
 * Of the issuer's name and the payload, not of the key or the signature: signing the same terms again, even with a
 * rotated key, gives the same mandate and so cannot refill or revive it.
 */
export function mandateIdOf({ issuer, terms }: Omit<VerifiedTerms, 'jws'>, deployment: string): string {
  return `man-${sha256Hex(canonicalJson({ issuer, payload: { ...terms, deployment } })).slice(0, 40)}`;
}

export async function signTerms(terms: Terms, deployment: string, privateKey: KeyObject): Promise<string> {
  const publicKey = issuerJwkOf(privateKey);
  if (!publicKey) throw new Error('An issuer key must be Ed25519 or P-256');
  return new CompactSign(Buffer.from(canonicalJson({ ...terms, deployment })))
    .setProtectedHeader({ alg: algorithmOf(publicKey), kid: issuerIdOf(publicKey) })
    .sign(privateKey);
}

const refuse = (message: string, field = 'jws'): Parsed<never> => ({
  ok: false,
  errors: [{ field, message }],
});

export async function verifyTerms(
  jws: string,
  deployment: string,
  issuers: readonly IssuerKey[],
): Promise<Parsed<VerifiedTerms>> {
  if (jws.length > 1.5 * MAX_TERMS_BYTES)
    return refuse(`must hold at most ${MAX_TERMS_BYTES} bytes of terms`);
  try {
    decodeProtectedHeader(jws);
  } catch {
    return refuse('must be a compact JWS, as "outlay mandate sign" prints it');
  }
  for (const { name, publicKey } of issuers) {
    const key = createPublicKey({ format: 'jwk', key: publicKey });
    const verified = await compactVerify(jws, key, { algorithms: [algorithmOf(publicKey)] }).catch(
      () => undefined,
    );
    if (!verified) continue;
    const terms = readPayload(Buffer.from(verified.payload).toString(), deployment);
    return terms.ok ? { ok: true, value: { issuer: name, terms: terms.value, jws } } : terms;
  }
  return refuse('is not signed by a trusted issuer, or was changed after signing; see GET /v1/issuers');
}

function readPayload(text: string, deployment: string): Parsed<Terms> {
  try {
    const { deployment: boundTo, ...terms } = (parseStrictJson(text) ?? {}) as Record<string, unknown>;
    return boundTo === deployment
      ? checkTerms(terms)
      : refuse(`must be this deployment's name, ${deployment}`, 'deployment');
  } catch (error) {
    if (!(error instanceof JsonError)) throw error;
    return refuse(error.message, error.field);
  }
}
