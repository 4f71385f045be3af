import type { SignedText } from '#signing';
import { EMPTY_ROOT, type Hash } from './tree.js';

export interface LedgerRecord extends SignedText {
  readonly index: number;
  /** The leaf hash of the record before. */
  readonly prev: Hash;
}

/** What the first record has in place of a link. */
export const FIRST_LINK: Hash = EMPTY_ROOT;

const HEAD = '{"event":';
const TAIL =
  /,"index":(0|[1-9]\d{0,14}),"kid":"([\w-]{1,64})","prev":"([A-Za-z0-9+/]{43}=)","signature":"([\w-]{86})"\}$/y;

/** Canonical JSON around the event's signed bytes. It holds no time, so the same events give the same records. */
export function toRecord({ text, kid, signature }: SignedText, index: number, prev: Hash): string {
  return `${HEAD}${text},"index":${index},"kid":"${kid}","prev":"${prev}","signature":"${signature}"}`;
}

/** Cuts a record apart without parsing its event, which would cost more than hashing it. */
export function fromRecord(record: string): LedgerRecord | undefined {
  const tailAt = record.lastIndexOf(',"index":');
  if (tailAt < 0 || !record.startsWith(HEAD)) return undefined;
  TAIL.lastIndex = tailAt;
  const [, index, kid, prev, signature] = TAIL.exec(record) ?? [];
  if (!index || !kid || !prev || !signature) return undefined;
  return { text: record.slice(HEAD.length, tailAt), kid, signature, index: Number(index), prev };
}
