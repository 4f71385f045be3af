import { promisify } from 'node:util';
import { crc32 } from 'node:zlib';
import yauzl, { type Entry, type Options, type ZipFile } from 'yauzl';
import { checkSize, STATEMENT_LIMITS, tooLarge } from '../limits.js';
import { UnusableStatement } from '../statement.js';
import type { Bytes } from './table.js';

export interface Member {
  readonly name: string;
  readonly size: number;
  bytes(): Bytes;
}

/** What one upload has opened and unpacked so far. */
export interface Unpacking {
  bytes: number;
  members: number;
  /** What is held in memory of its workbooks, and the characters that their cells have given. */
  readonly workbooks: { textBytes: number; texts: number; frameBytes: number; characters: number };
  readonly scratchFolder: string;
  readonly cleanUps: (() => unknown)[];
}

const LITTER = /(^|\/)(__MACOSX\/|\._|~\$|\.DS_Store$|Thumbs\.db$|desktop\.ini$)|\/$/i;

export function damagedArchive(): UnusableStatement {
  return new UnusableStatement('The archive or workbook is damaged or cut off. Download or save it again.');
}

/** A failure of the disk is ours, and any other is the file's. */
export function blameArchive(error: unknown): unknown {
  return error instanceof UnusableStatement || (error instanceof Error && 'syscall' in error)
    ? error
    : damagedArchive();
}

async function* bytesOf(zip: ZipFile, entry: Entry): Bytes {
  if (entry.isEncrypted()) throw new UnusableStatement('The zip has a password. Unpack it first.');
  if (![0, 8].includes(entry.compressionMethod))
    throw new UnusableStatement('The zip is packed by a method other than Deflate. Unpack it first.');
  let checksum = 0;
  try {
    // yauzl ends a member that is longer than its entry says, so the sizes that were checked hold.
    for await (const chunk of (await zip.openReadStreamPromise(entry)) as Bytes) {
      checksum = crc32(chunk, checksum);
      yield chunk;
    }
  } catch (error) {
    throw blameArchive(error);
  }
  if (checksum !== entry.crc32) throw damagedArchive();
}

/** The files in a zip, in the order of their names. The limits are checked before anything is unpacked. */
export async function membersOf(path: string, unpacking: Unpacking): Promise<Member[]> {
  const members: Member[] = [];
  try {
    const zip = await promisify<string, Options, ZipFile>(yauzl.open)(path, {
      lazyEntries: true,
      autoClose: false,
    });
    unpacking.cleanUps.push(() => zip.close());
    if ((unpacking.members += zip.entryCount) > STATEMENT_LIMITS.members)
      throw tooLarge(`The zip holds more than the limit of ${STATEMENT_LIMITS.members} files.`);
    for await (const entry of zip.eachEntry()) {
      if (LITTER.test(entry.fileName)) continue;
      checkSize((unpacking.bytes += entry.uncompressedSize), 'The file unpacks to');
      members.push({ name: entry.fileName, size: entry.uncompressedSize, bytes: () => bytesOf(zip, entry) });
    }
  } catch (error) {
    throw blameArchive(error);
  }
  return members.sort((a, b) => a.name.localeCompare(b.name, 'en', { numeric: true }));
}
