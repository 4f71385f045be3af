import { createPublicKey, hash, sign, verify, type KeyObject } from 'node:crypto';
import { readPublicKey } from '#signing';

/** Input that is not what it was given as. The message is for the person who gave it. */
export class FormatError extends Error {}

/** A well-formed note that none of the given keys has signed. */
export class UnknownSigner extends FormatError {}

export interface VerifierKey {
  readonly name: string;
  /** Eight hex digits. */
  readonly id: string;
  readonly publicKey: KeyObject;
}

const ED25519 = 1;
const COSIGNATURE = 4;
const MAX_SIGNATURES = 100;

export function isKeyName(name: string): boolean {
  return /^[^+\s\p{Cc}]+$/u.test(name);
}

function strictBase64(text: string): Buffer | undefined {
  const bytes = Buffer.from(text, 'base64');
  return bytes.toString('base64') === text ? bytes : undefined;
}

const typedKey = (x: string): Buffer => Buffer.concat([Buffer.of(ED25519), Buffer.from(x, 'base64url')]);

function keyId(name: string, key: Buffer): string {
  return hash('sha256', Buffer.concat([Buffer.from(`${name}\n`), key]), 'hex').slice(0, 8);
}

/** The C2SP verifier key, `name+id+key`, for an Ed25519 public key. */
export function verifierKeyOf(origin: string, publicJwk: { readonly x: string }): string {
  const key = typedKey(publicJwk.x);
  return `${origin}+${keyId(origin, key)}+${key.toString('base64')}`;
}

export const readVerifierKey = (text: string): VerifierKey => readKey(text, ED25519, 'verifier key');
export const readWitnessKey = (text: string): VerifierKey => readKey(text, COSIGNATURE, "witness's key");

function readKey(text: string, type: number, noun: string): VerifierKey {
  const [, name = '', id = '', encoded = ''] = /^([^+]+)\+([0-9a-f]{8})\+(.+)$/.exec(text.trim()) ?? [];
  const key = strictBase64(encoded);
  if (!isKeyName(name) || key?.length !== 33)
    throw new FormatError(`is not a ${noun}, which reads name+1a2b3c4d+base64`);
  if (key[0] !== type) throw new FormatError(`is not a ${noun}, but a key of another kind`);
  if (keyId(name, key) !== id) throw new FormatError(`is a ${noun} whose parts do not match; copy it again`);
  return { name, id, publicKey: readPublicKey({ x: key.subarray(1).toString('base64url') }) };
}

/** A C2SP signed note with one signature line for each key. `text` ends in a newline. */
export function signNote(text: string, name: string, privateKeys: readonly KeyObject[]): string {
  const lines = privateKeys.map((privateKey) => {
    const { x = '' } = createPublicKey(privateKey).export({ format: 'jwk' });
    const id = Buffer.from(keyId(name, typedKey(x)), 'hex');
    return `— ${name} ${Buffer.concat([id, sign(null, Buffer.from(text), privateKey)]).toString('base64')}\n`;
  });
  return `${text}\n${lines.join('')}`;
}

export interface Note {
  readonly text: string;
  readonly signatures: readonly { name: string; id: string; signature: Buffer }[];
}

/** Takes a note apart; it checks no signature. */
export function splitNote(note: string): Note {
  const blankAt = note.lastIndexOf('\n\n');
  const lines = note.slice(blankAt + 2, -1).split('\n');
  const hasControls = /[^\n -\uffff]/.test(note) || !note.isWellFormed();
  if (blankAt < 0 || !note.endsWith('\n') || hasControls || lines.length > MAX_SIGNATURES)
    throw new FormatError('is not a signed note');
  const signatures = lines.map((line) => {
    const [, name = '', encoded = ''] = /^— (\S+) (\S+)$/.exec(line) ?? [];
    const bytes = strictBase64(encoded);
    if (!isKeyName(name) || !bytes || bytes.length < 5)
      throw new FormatError('has a malformed signature line');
    return { name, id: bytes.toString('hex', 0, 4), signature: bytes.subarray(4) };
  });
  return { text: note.slice(0, blankAt + 1), signatures };
}

/** The note's text, provided that one of the keys signed it and that none of theirs is wrong. */
export function openNote(note: string, keys: readonly VerifierKey[]): string {
  const { text, signatures } = splitNote(note);
  let signed = false;
  for (const key of keys) {
    const line = signatures.find(({ name, id }) => name === key.name && id === key.id);
    if (!line) continue;
    if (!verify(null, Buffer.from(text), key.publicKey, line.signature))
      throw new FormatError('has a signature that does not match its text');
    signed = true;
  }
  if (signed) return text;
  const signers = signatures.map(({ name, id }) => `${name}+${id}`).join(', ');
  throw new UnknownSigner(`is not signed by the given key but by ${signers}`);
}
