import { ConsistencyProof } from '#contracts';
import {
  FormatError,
  parseJsonAs,
  provesConsistency,
  tryCheckpoint,
  type Checkpoint,
  type VerifierKey,
} from '#ledger-proofs';
import { writePrivateFile } from '../files.js';
import { isAbsent, reading, readKeptCheckpoint } from './verify-file.js';

export interface AuditResult {
  readonly intact: boolean;
  readonly message: string;
  readonly before: Checkpoint | null;
  /** As the ledger served it: with the state file, the evidence of a fault. */
  readonly checkpoint: string;
}

/** Fetches the text at a path of the gateway. */
export type GetText = (path: string) => Promise<string>;

/** Replaces the kept checkpoint with the ledger's newest, but only if that is proved to extend it. */
export async function followLog(
  get: GetText,
  keys: readonly VerifierKey[],
  stateFile: string,
): Promise<AuditResult> {
  const before = await reading(stateFile, () =>
    readKeptCheckpoint(stateFile, keys).catch((error: unknown) => {
      if (isAbsent(error)) return null;
      throw error;
    }),
  );
  const note = await get('/v1/ledger/checkpoint');
  const now = tryCheckpoint(note, keys);
  const result = (intact: boolean, message: string): AuditResult => ({
    intact,
    message,
    before,
    checkpoint: note,
  });
  if (now instanceof FormatError) return result(false, `The ledger's checkpoint ${now.message}.`);
  const fault = before && (await faultBetween(before, now, get));
  if (fault) return result(false, fault);
  writePrivateFile(stateFile, note);
  if (!before)
    return result(true, `Now following ${now.origin} from ${now.size} records. Nothing before is proved.`);
  return result(true, `${now.origin} has only grown: from ${before.size} records to ${now.size}.`);
}

async function faultBetween(before: Checkpoint, now: Checkpoint, get: GetText): Promise<string | undefined> {
  if (now.size < before.size)
    return `The tail was cut: the ledger signed ${before.size} records, and now shows ${now.size}.`;
  if (before.size === 0) return undefined;
  const answer =
    now.size > before.size ? await get(`/v1/ledger/consistency?from=${before.size}&to=${now.size}`) : '';
  if (provesConsistency(parseJsonAs(ConsistencyProof, answer)?.proof ?? [], before, now)) return undefined;
  return now.size === before.size
    ? `The ledger has signed two histories of ${now.size} records.`
    : `The ledger cannot prove that its ${now.size} records begin with the ${before.size} that it signed before: it has signed two histories, or its tree is damaged.`;
}
