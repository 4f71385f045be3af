import { LIMITS, parseWith, Proposal } from '#contracts';
import { parseJsonBody, Problem, valid } from '#service';

export function readProposal(body: Buffer): Proposal {
  const input = parseJsonBody(body);
  const { evidence, reasoning } = (input ?? {}) as Record<string, unknown>;
  if (Array.isArray(evidence) && evidence.length > LIMITS.evidenceItems)
    throw tooMuchEvidence(`${LIMITS.evidenceItems} items`);
  if (typeof reasoning === 'string' && reasoning.length > LIMITS.reasoningChars) {
    throw Problem.tooLarge(`reasoning holds more than ${LIMITS.reasoningChars} characters. Shorten it.`);
  }
  const proposal = valid(parseWith(Proposal, input));
  const evidenceBytes = (proposal.evidence ?? []).reduce(
    (bytes, { text }) => bytes + Buffer.byteLength(text),
    0,
  );
  if (evidenceBytes > LIMITS.evidenceBytes) throw tooMuchEvidence(`${LIMITS.evidenceBytes} bytes of text`);
  return proposal;
}

const tooMuchEvidence = (limit: string): Problem =>
  Problem.tooLarge(`evidence holds more than ${limit}. Send the part that shows the amount and the payee.`);

export function readIdempotencyKey(key: unknown): string {
  if (typeof key === 'string' && key.trim() !== '' && key.length <= LIMITS.idempotencyKeyChars) return key;
  const message = `must be 1 to ${LIMITS.idempotencyKeyChars} characters that name this payment, such as a UUID; send the same on a retry`;
  throw Problem.invalid([{ field: 'Idempotency-Key', message }]);
}
