import type { KeyObject } from 'node:crypto';
import sodium from 'sodium-native';
import type { SigningKey } from './keys.js';

/**
 * Text with a detached JWS signature (EdDSA). One signature thus serves both the event on a topic and the
 * receipt that a caller checks with any JOSE library.
 */
export interface SignedText {
  readonly text: string;
  readonly kid: string;
  readonly signature: string;
}

const base64url = (text: string): string => Buffer.from(text).toString('base64url');

function signingInput(text: string, kid: string): string {
  return `${base64url(`{"alg":"EdDSA","kid":"${kid}"}`)}.${base64url(text)}`;
}

const rawKeys = new WeakMap<KeyObject, Buffer>();

/** libsodium takes a public key's bytes, and for signing the seed followed by them. */
export function rawKeyOf(key: KeyObject): Buffer {
  let raw = rawKeys.get(key);
  if (!raw) {
    const { d = '', x = '' } = key.export({ format: 'jwk' });
    raw = Buffer.concat([Buffer.from(d, 'base64url'), Buffer.from(x, 'base64url')]);
    rawKeys.set(key, raw);
  }
  return raw;
}

export function signText(text: string, { kid, privateKey }: SigningKey): SignedText {
  const signature = Buffer.allocUnsafe(sodium.crypto_sign_BYTES);
  sodium.crypto_sign_detached(
    signature,
    Buffer.from(signingInput(text, kid), 'latin1'),
    rawKeyOf(privateKey),
  );
  return { text, kid, signature: signature.toString('base64url') };
}

/** Node's decoder skips junk and spare bits, which would give one signature many spellings. */
function bytesOf(signature: string): Buffer | undefined {
  const bytes = Buffer.from(signature, 'base64url');
  return bytes.toString('base64url') === signature ? bytes : undefined;
}

/** What `checkAhead` has found to be signed, and by which key. */
export const confirmed = new WeakMap<SignedText, KeyObject>();

export function isSignedBy(signed: SignedText, publicKey: KeyObject): boolean {
  return confirmed.get(signed) === publicKey || verifies(signed, rawKeyOf(publicKey));
}

export function verifies({ text, kid, signature }: SignedText, rawKey: Buffer): boolean {
  const bytes = bytesOf(signature);
  return (
    bytes?.length === sodium.crypto_sign_BYTES &&
    sodium.crypto_sign_verify_detached(bytes, Buffer.from(signingInput(text, kid), 'latin1'), rawKey)
  );
}

export function toCompactJws({ text, kid, signature }: SignedText): string {
  return `${signingInput(text, kid)}.${signature}`;
}

/** The inverse of `toCompactJws`; it checks no signature. */
export function fromCompactJws(jws: string): SignedText | undefined {
  const [, header = '', payload = '', signature = ''] = /^([\w-]+)\.([\w-]+)\.([\w-]+)$/.exec(jws) ?? [];
  const kid = /^\{"alg":"EdDSA","kid":"([\w-]+)"\}$/.exec(Buffer.from(header, 'base64url').toString())?.[1];
  return kid === undefined
    ? undefined
    : { text: Buffer.from(payload, 'base64url').toString(), kid, signature };
}
