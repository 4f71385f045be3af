import { verify } from 'node:crypto';
import type { LedgerFault, Witnessed } from '#contracts';
import { readCheckpoint } from './checkpoint.js';
import { splitNote, type VerifierKey } from './note.js';

const TIME_BYTES = 8;
const LAST_SECOND = 253_402_300_799n;

export interface WitnessPolicy {
  readonly keys: readonly VerifierKey[];
  readonly quorum: number;
}

/** When the witness cosigned the note, by C2SP `cosignature/v1`; `'forged'` if all its lines are wrong. */
export function cosignedAt(note: string, { name, id, publicKey }: VerifierKey): Date | 'forged' | undefined {
  const { text, signatures } = splitNote(note);
  const lines = signatures.filter((line) => line.name === name && line.id === id);
  for (const { signature } of lines.filter((line) => line.signature.length > TIME_BYTES)) {
    const seconds = signature.readBigUInt64BE();
    const signed = Buffer.from(`cosignature/v1\ntime ${seconds}\n${text}`);
    if (seconds <= LAST_SECOND && verify(null, signed, publicKey, signature.subarray(TIME_BYTES)))
      return new Date(Number(seconds) * 1_000);
  }
  return lines.length > 0 ? 'forged' : undefined;
}

/**
 * How far a history is witnessed. `notes` are checkpoints that are known to be of that history, so a witness that has
 * cosigned one vouches for every record under it.
 */
export function witnessedBy(
  notes: readonly string[],
  { keys, quorum }: WitnessPolicy,
): { witnessed: Witnessed; faults: LedgerFault[] } {
  const faults: LedgerFault[] = [];
  const newestFirst = notes
    .map((note) => ({ note, ...readCheckpoint(note) }))
    .sort((a, b) => b.size - a.size);
  const witnesses = keys.map((key) => {
    const cosignatures = newestFirst.map(({ note, size }) => ({ size, at: cosignedAt(note, key) }));
    if (cosignatures.some(({ at }) => at === 'forged'))
      faults.push({
        kind: 'witness',
        message: `A cosignature of ${key.name} does not match its checkpoint.`,
      });
    const newest = cosignatures.find(({ at }) => at instanceof Date);
    return {
      name: key.name,
      records: newest?.size ?? 0,
      at: newest ? (newest.at as Date).toISOString() : null,
    };
  });
  const counted = witnesses
    .filter(({ at }) => at !== null)
    .sort((a, b) => b.records - a.records)
    .slice(0, quorum);
  if (counted.length < quorum) {
    const message = `${counted.length} of the given witnesses cosigned this history, and the quorum is ${quorum}.`;
    faults.push({ kind: 'witness', message });
    return { witnessed: { quorum, records: 0, at: null, witnesses }, faults };
  }
  const [at = null] = counted.map((witness) => witness.at).sort();
  return { witnessed: { quorum, records: counted.at(-1)?.records ?? 0, at, witnesses }, faults };
}
