import { cosignedAt, FormatError, splitNote, type Hash } from '#ledger-proofs';
import { egress, timeLimit } from '#service';
import type { Witness } from '../settings.js';

const TIMEOUT_MS = 5_000;
const MAX_ANSWER_BYTES = 16 * 1024;
const MAX_LINES = 4;

export type WitnessAnswer =
  | { readonly kind: 'cosigned'; readonly lines: string }
  /** It has last cosigned a checkpoint of this size. */
  | { readonly kind: 'other-size'; readonly size: number }
  | { readonly kind: 'inconsistent' };

const ADVICE: Readonly<Record<number, string>> = {
  403: "; it does not know the ledger's key",
  404: "; it does not know the ledger's origin",
};

/** One call of C2SP `tlog-witness`. It throws for an outage, and for an answer that is of no use. */
export async function addCheckpoint(
  witness: Witness,
  { oldSize, proof, note }: { oldSize: number; proof: readonly Hash[]; note: string },
  stopping: AbortSignal,
): Promise<WitnessAnswer> {
  const response = await egress.fetch(`${witness.url}/add-checkpoint`, {
    method: 'POST',
    body: [`old ${oldSize}`, ...proof, '', note].join('\n'),
    signal: timeLimit(TIMEOUT_MS, stopping),
  });
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  for await (const chunk of (response.body ?? []) as AsyncIterable<Uint8Array>) {
    if ((bytes += chunk.length) > MAX_ANSWER_BYTES) throw new Error('Its answer is too long');
    chunks.push(chunk);
  }
  const body = Buffer.concat(chunks).toString();
  const { status } = response;
  if (status === 200) return { kind: 'cosigned', lines: cosignaturesIn(body, note, witness) };
  if (status === 422) return { kind: 'inconsistent' };
  if (status === 409 && /^\d{1,15}\n?$/.test(body)) return { kind: 'other-size', size: Number(body) };
  throw new Error(`It answered ${status}${ADVICE[status] ?? ''}`);
}

/** What is stored is served with the checkpoint, so no line may make that unreadable or pass for the ledger's own. */
function cosignaturesIn(body: string, note: string, { key }: Witness): string {
  const origin = note.slice(0, note.indexOf('\n'));
  const isUsable = (line: string): boolean => {
    try {
      if (key) return cosignedAt(note + line, key) instanceof Date;
      return splitNote(note + line).signatures.at(-1)?.name !== origin;
    } catch (error) {
      if (error instanceof FormatError) return false;
      throw error;
    }
  };
  const lines = body
    .split('\n')
    .filter(Boolean)
    .slice(0, MAX_LINES)
    .map((line) => `${line}\n`)
    .filter(isUsable);
  if (lines.length === 0) throw new Error(`Its answer has no cosignature${key ? ' by its key' : ''}`);
  return lines.join('');
}
