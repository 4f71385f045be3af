import { createPrivateKey, createPublicKey, generateKeyPairSync, hash, type KeyObject } from 'node:crypto';

/** An Ed25519 public key as a JWK. */
export interface PublicJwk {
  readonly kty: 'OKP';
  readonly crv: 'Ed25519';
  readonly x: string;
  readonly kid: string;
}

export interface SigningKey {
  readonly kid: string;
  readonly privateKey: KeyObject;
  readonly publicJwk: PublicJwk;
}

/** The first 16 characters of the RFC 7638 thumbprint: every event carries it, so it is kept short. */
export function keyIdOf(x: string): string {
  return hash('sha256', `{"crv":"Ed25519","kty":"OKP","x":"${x}"}`, 'base64url').slice(0, 16);
}

export function generateSigningKeyPem(): string {
  return generateKeyPairSync('ed25519').privateKey.export({ type: 'pkcs8', format: 'pem' }).toString();
}

/** Reads a PKCS #8 PEM. Its error never quotes the text, which is a secret. */
export function readSigningKey(pem: string): SigningKey {
  let privateKey: KeyObject | undefined;
  try {
    privateKey = createPrivateKey(pem.replaceAll('\\n', '\n'));
  } catch {
    privateKey = undefined;
  }
  if (privateKey?.asymmetricKeyType !== 'ed25519')
    throw new Error('is not an Ed25519 private key in PEM form');
  const { x = '' } = createPublicKey(privateKey).export({ format: 'jwk' });
  const kid = keyIdOf(x);
  return { kid, privateKey, publicJwk: { kty: 'OKP', crv: 'Ed25519', x, kid } };
}

export function readPublicKey(jwk: Pick<PublicJwk, 'x'>): KeyObject {
  return createPublicKey({ format: 'jwk', key: { kty: 'OKP', crv: 'Ed25519', x: jwk.x } });
}
