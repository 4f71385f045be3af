import type { PaymentText } from '#contracts';
import { canonicalJson, sha256Hex } from '#signing';

export interface TextHashes {
  readonly reasoningHash?: string | null | undefined;
  readonly evidenceHash?: string | null | undefined;
  readonly ap2?: { readonly chainHash?: string | undefined } | undefined;
}

/** Whether this is the text whose salted hashes a decision carries: no part changed, added or left out. */
export function isTextOf({ reasoningHash, evidenceHash, ap2 }: TextHashes, text: PaymentText): boolean {
  const matches = (hash: string | null | undefined, value: unknown, isAbsent: boolean): boolean =>
    hash ? hash === sha256Hex(`${text.salt}${canonicalJson(value)}`) : isAbsent;
  return (
    matches(reasoningHash, text.reasoning, !text.reasoning) &&
    matches(evidenceHash, text.evidence, text.evidence.length === 0) &&
    matches(ap2?.chainHash, text.ap2 ?? null, text.ap2 === undefined)
  );
}
