import { isUtf8 } from 'node:buffer';
import {
  createWriteStream,
  mkdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { dirname } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { decode, encodingOf } from '#text';
import { messageOf, UsageError } from './failure.js';

const MAX_TEXT_FILE_BYTES = 2 * 1024 * 1024;

/** A small text file as editors save it: UTF-8 or UTF-16, with or without a byte-order mark. `-` is standard input. */
export function readTextFile(path: string): string {
  let bytes: Buffer;
  try {
    if (path !== '-' && statSync(path).size > MAX_TEXT_FILE_BYTES)
      throw new Error(`it is larger than ${MAX_TEXT_FILE_BYTES} bytes`);
    bytes = readFileSync(path === '-' ? 0 : path);
  } catch (error) {
    throw new UsageError(`${path} cannot be read: ${messageOf(error)}`);
  }
  // Guessing a code page could change a payee's name, and that would be signed.
  if (encodingOf(bytes) === 'UTF-8' && !isUtf8(bytes))
    throw new UsageError(`${path} is not UTF-8 or UTF-16. Save it as UTF-8.`);
  return decode(bytes);
}

/** Readable by its owner only, and never seen half written. */
export function writePrivateFile(path: string, content: string | Buffer): void {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  const draft = `${path}.${process.pid}.tmp`;
  writeFileSync(draft, content, { mode: 0o600, flush: true });
  renameSync(draft, path);
}

/** As `writePrivateFile`, for an answer of any size. */
export async function saveAnswer(path: string, { body }: Response): Promise<void> {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  const draft = `${path}.${process.pid}.tmp`;
  try {
    await pipeline(body ?? [], createWriteStream(draft, { mode: 0o600, flush: true }));
    renameSync(draft, path);
  } finally {
    rmSync(draft, { force: true });
  }
}
