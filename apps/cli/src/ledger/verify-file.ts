import { createReadStream } from 'node:fs';
import { readFile, stat } from 'node:fs/promises';
import { join } from 'node:path';
import type { LedgerReport } from '#contracts';
import {
  FormatError,
  fromExportEnd,
  openCheckpoint,
  readAnchorLeaves,
  readLines,
  readVerifierKey,
  readWitnessKey,
  verifyLines,
  type Checkpoint,
  type SignedLeaves,
  type VerifierKey,
  type WitnessPolicy,
} from '#ledger-proofs';

const MAX_CHECKPOINT_BYTES = 1024 * 1024;

const FILE_PROBLEMS: Readonly<Record<string, string>> = {
  ENOENT: 'does not exist',
  EISDIR: 'is a folder',
  EACCES: 'may not be read',
};

export const isAbsent = (error: unknown): boolean => (error as NodeJS.ErrnoException).code === 'ENOENT';

/** Runs `read`, and puts the input's name before what is wrong with it. */
export async function reading<Result>(name: string, read: () => Result | Promise<Result>): Promise<Result> {
  try {
    return await read();
  } catch (error) {
    const problem =
      error instanceof FormatError
        ? error.message
        : FILE_PROBLEMS[(error as NodeJS.ErrnoException).code ?? ''];
    throw problem === undefined ? error : new FormatError(`${name} ${problem}.`);
  }
}

export function readKeys(texts: readonly string[]): Promise<VerifierKey[]> {
  return reading('--key', () => texts.map(readVerifierKey));
}

export interface WitnessOptions {
  readonly witness?: readonly string[];
  readonly quorum?: number;
}

/** One key counts once, under whatever names it is given. */
export async function readWitnesses({
  witness = [],
  quorum,
}: WitnessOptions): Promise<WitnessPolicy | undefined> {
  const given = await reading('--witness', () => witness.map(readWitnessKey));
  const keys = given.filter(
    (key, at) => given.findIndex(({ publicKey }) => publicKey.equals(key.publicKey)) === at,
  );
  if (quorum !== undefined && quorum > keys.length)
    throw new FormatError(`--quorum is ${quorum}, but --witness gives only ${keys.length} different keys.`);
  return keys.length === 0 ? undefined : { keys, quorum: quorum ?? keys.length };
}

/** Takes a signed note or an export's last line, and undoes what Windows and editors do to line endings. */
export async function readKeptCheckpoint(path: string, keys: readonly VerifierKey[]): Promise<Checkpoint> {
  if ((await stat(path)).size > MAX_CHECKPOINT_BYTES) throw new FormatError('is too large for a checkpoint');
  const lines: string[] = [];
  for await (const batch of readLines([await readFile(path)])) lines.push(batch.join('\n'));
  const text = lines.join('\n').trim();
  return openCheckpoint(
    fromExportEnd(text.slice(text.lastIndexOf('\n') + 1))?.checkpoint ?? `${text}\n`,
    keys,
  );
}

async function readAnchorFolder(folder: string, keys: readonly VerifierKey[]): Promise<SignedLeaves> {
  const read = (name: string): Promise<string | undefined> =>
    readFile(join(folder, name), 'utf8').catch((error: unknown) => {
      if (isAbsent(error)) return undefined;
      throw error;
    });
  const leaves = await readAnchorLeaves(read, keys);
  if (!leaves) throw new FormatError("is not an anchor's folder, or is empty");
  return leaves;
}

export interface VerifyFileOptions extends WitnessOptions {
  readonly key: readonly string[];
  readonly checkpoint?: readonly string[];
  readonly anchor?: string;
  readonly chainOnly?: boolean;
}

/** `-` is standard input, whose size is not known. */
export async function verifyFile(
  file: string,
  { key, checkpoint = [], anchor: folder, chainOnly, ...options }: VerifyFileOptions,
  onProgress: (bytes: number, totalBytes: number | undefined) => void,
): Promise<LedgerReport> {
  const keys = await readKeys(key);
  const witnesses = await readWitnesses(options);
  const kept: Checkpoint[] = [];
  for (const path of checkpoint) kept.push(await reading(path, () => readKeptCheckpoint(path, keys)));
  const anchor =
    folder === undefined ? undefined : await reading(folder, () => readAnchorFolder(folder, keys));
  async function* chunks(): AsyncGenerator<Buffer> {
    const totalBytes = file === '-' ? undefined : (await stat(file)).size || undefined;
    let bytes = 0;
    for await (const chunk of (file === '-'
      ? process.stdin
      : createReadStream(file)) as AsyncIterable<Buffer>) {
      yield chunk;
      onProgress((bytes += chunk.length), totalBytes);
    }
  }
  return reading(file === '-' ? 'The input' : file, () =>
    verifyLines(readLines(chunks()), { keys, kept, anchor, chainOnly, witnesses }),
  );
}
