import { API, type Call } from '#api';
import { ConsistencyProof, CosignedCheckpoints, type Witnessed } from '#contracts';
import {
  FormatError,
  parseJsonAs,
  provesConsistency,
  tryCheckpoint,
  witnessedBy,
  type Checkpoint,
  type VerifierKey,
  type WitnessPolicy,
} from '#ledger-proofs';
import { writePrivateFile } from '../files.js';
import { isAbsent, reading, readKeptCheckpoint } from './verify-file.js';

export interface AuditResult {
  readonly intact: boolean;
  readonly message: string;
  readonly before: Checkpoint | null;
  /** As the ledger served it: with the state file, the evidence of a fault. */
  readonly checkpoint: string;
  readonly witnessed?: Witnessed | undefined;
}

/** Fetches a reply as text. */
export type GetText = (call: Call) => Promise<string>;

/** Replaces the kept checkpoint with the ledger's newest, but only if that is proved to extend it. */
export async function followLog(
  get: GetText,
  keys: readonly VerifierKey[],
  stateFile: string,
  witnesses?: WitnessPolicy,
): Promise<AuditResult> {
  const before = await reading(stateFile, () =>
    readKeptCheckpoint(stateFile, keys).catch((error: unknown) => {
      if (isAbsent(error)) return null;
      throw error;
    }),
  );
  // Before the newest checkpoint, so that honest growth never puts a witness ahead of it.
  const cosigned = witnesses
    ? (parseJsonAs(CosignedCheckpoints, await get(API.ledger.cosigned()))?.items ?? [])
    : [];
  const note = await get(API.ledger.checkpoint());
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
  const { witnessed, fault: unwitnessed } = witnesses
    ? await witnessedIn(cosigned, now, keys, witnesses, get)
    : {};
  if (unwitnessed) return { ...result(false, unwitnessed), witnessed };
  writePrivateFile(stateFile, note);
  const message = before
    ? `${now.origin} has only grown: from ${before.size} records to ${now.size}.`
    : `Now following ${now.origin} from ${now.size} records. Nothing before is proved${witnessed ? ', but by the witnesses' : ''}.`;
  return { ...result(true, message), witnessed };
}

async function witnessedIn(
  notes: readonly string[],
  now: Checkpoint,
  keys: readonly VerifierKey[],
  witnesses: WitnessPolicy,
  get: GetText,
): Promise<{ witnessed?: Witnessed; fault?: string | undefined }> {
  const ours: string[] = [];
  for (const note of notes) {
    const checkpoint = tryCheckpoint(note, keys);
    if (checkpoint instanceof FormatError) continue;
    const fault = await faultBetween(checkpoint, now, get);
    if (fault) return { fault };
    ours.push(note);
  }
  const { witnessed, faults } = witnessedBy(ours, witnesses);
  return { witnessed, fault: faults[0]?.message };
}

async function faultBetween(before: Checkpoint, now: Checkpoint, get: GetText): Promise<string | undefined> {
  if (now.size < before.size)
    return `The tail was cut: the ledger signed ${before.size} records, and now shows ${now.size}.`;
  if (before.size === 0) return undefined;
  const answer =
    now.size > before.size
      ? await get(API.ledger.consistency({ query: { from: before.size, to: now.size } }))
      : '';
  if (provesConsistency(parseJsonAs(ConsistencyProof, answer)?.proof ?? [], before, now)) return undefined;
  return now.size === before.size
    ? `The ledger has signed two histories of ${now.size} records.`
    : `The ledger cannot prove that its ${now.size} records begin with the ${before.size} that it signed before: it has signed two histories, or its tree is damaged.`;
}
