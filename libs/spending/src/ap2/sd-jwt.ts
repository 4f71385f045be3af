import { createPublicKey, hash, verify, type JsonWebKey } from 'node:crypto';
import { decodeSdJwtSync, Disclosure, unpackObj } from '@sd-jwt/core';
import { LIMITS } from '#contracts';
import { canonicalJson, MAX_JSON_DEPTH, parseStrictJson } from '#signing';

/** Stands for a list's entry, and begins the name of a claim, whose disclosure was not sent. */
export const WITHHELD = '\0withheld';

/** The library's work grows with the digests times the length of the path to each, and any agent can send a chain. */
const MAX_DIGESTS = 1_024;
const MAX_NAME_CHARS = 128;

/** The message ends a sentence that begins "The AP2 chain". */
export class ChainError extends Error {}

/** One SD-JWT of a chain. Nothing in it is to be believed before `isSignedWith`. */
export interface Hop {
  readonly jwt: string;
  readonly signedText: string;
  readonly header: Readonly<Record<string, unknown>>;
  /** With its disclosures in place. */
  readonly claims: Readonly<Record<string, unknown>>;
}

export const digestOf = (text: string): string => hash('sha256', text, 'base64url');

/** Node's decoder skips junk and spare bits, which would give one value many spellings. */
const isBase64url = (text: string): boolean =>
  text !== '' && Buffer.from(text, 'base64url').toString('base64url') === text;

/** `text` ends in `~`. */
export function readHop(text: string): Hop {
  const [jwt = '', ...disclosures] = text.slice(0, -1).split('~');
  const parts = jwt.split('.');
  if (disclosures.length > LIMITS.ap2Disclosures)
    throw new ChainError(`has more than ${LIMITS.ap2Disclosures} disclosures in one mandate`);
  if (parts.length !== 3 || ![...parts, ...disclosures].every(isBase64url))
    throw new ChainError('holds something that is not an SD-JWT');
  try {
    // The library's reader would take a claim twice, nesting of any depth, and 1e999 as infinity.
    for (const json of [...parts.slice(0, 2), ...disclosures])
      canonicalJson(parseStrictJson(Buffer.from(json, 'base64url').toString()));
    return { jwt, signedText: parts.slice(0, 2).join('.'), ...disclose(text) };
  } catch (error) {
    // A parser's message quotes the chain, which must stay out of the ledger.
    throw error instanceof ChainError
      ? error
      : new ChainError('holds an SD-JWT whose JSON or disclosures are malformed');
  }
}

/** RFC 9901 drops what is withheld without a trace, and a constraint must not vanish so. */
function disclose(text: string): Pick<Hop, 'header' | 'claims'> {
  const { jwt, disclosures } = decodeSdJwtSync(text, (data) => hash('sha256', data, 'buffer'));
  const { _sd_alg: algorithm = 'sha-256', ...payload } = jwt.payload;
  if (algorithm !== 'sha-256') throw new ChainError('must have sha-256 as its _sd_alg');
  const sent = new Map(disclosures.map((disclosure) => [digestOf(disclosure.encode()), disclosure]));
  if (sent.size < disclosures.length) throw new ChainError('has a disclosure twice');
  const claims = unpackObj(payload, Object.fromEntries([...withheldIn(payload, sent), ...sent])).unpackedObj;
  return { header: { ...jwt.header }, claims: claims as Hop['claims'] };
}

/** A stand-in for each digest without a disclosure. It bounds the claims on the way, before the library unpacks them. */
function withheldIn(payload: object, sent: ReadonlyMap<string, Disclosure>): Map<string, Disclosure> {
  const withheld = new Map<string, Disclosure>();
  const seen = new Set<string>();
  const follow = (digest: string, standIn: Disclosure, depth: number): void => {
    if (seen.has(digest)) throw new ChainError('has a digest twice');
    if (seen.add(digest).size > MAX_DIGESTS)
      throw new ChainError(`has more than ${MAX_DIGESTS} digests in one mandate`);
    const disclosure = sent.get(digest);
    if (disclosure) visit(disclosure.key ?? '', disclosure.value, depth);
    else withheld.set(digest, standIn);
  };
  const visit = (name: string, value: unknown, depth: number): void => {
    if (name.length > MAX_NAME_CHARS)
      throw new ChainError(`has a claim whose name is longer than ${MAX_NAME_CHARS} characters`);
    if (typeof value !== 'object' || value === null) return;
    if (depth > MAX_JSON_DEPTH) throw new ChainError(`is nested more than ${MAX_JSON_DEPTH} deep`);
    const { '...': entry, _sd: claims = [], ...members } = value as { '...'?: unknown; _sd?: string[] };
    if (typeof entry === 'string') follow(entry, new Disclosure(['', WITHHELD]), depth);
    for (const digest of claims) follow(digest, new Disclosure(['', WITHHELD + digest, true]), depth + 1);
    for (const [key, member] of Object.entries(members)) visit(key, member, depth + 1);
  };
  visit('', payload, 1);
  return withheld;
}

export function hasWithheld(value: unknown): boolean {
  if (typeof value !== 'object' || value === null) return value === WITHHELD;
  return Object.entries(value).some(([name, member]) => name.startsWith(WITHHELD) || hasWithheld(member));
}

export function isSignedWith({ jwt, signedText, header }: Hop, { kty, crv, x, y }: JsonWebKey): boolean {
  if (header.alg !== 'ES256' || 'crit' in header || crv !== 'P-256') return false;
  const signature = Buffer.from(jwt.slice(signedText.length + 1), 'base64url');
  try {
    const key = createPublicKey({ format: 'jwk', key: { kty, crv, x, y } as JsonWebKey });
    return verify('sha256', Buffer.from(signedText), { key, dsaEncoding: 'ieee-p1363' }, signature);
  } catch {
    // The point is not on the curve.
    return false;
  }
}
