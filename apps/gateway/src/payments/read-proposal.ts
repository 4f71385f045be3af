import { LIMITS, Proposal } from '#contracts';
import { parseJsonBody, Problem, readWithText } from '#service';

export const readProposal = (body: Buffer): Proposal => readWithText(Proposal, parseJsonBody(body));

export function readIdempotencyKey(key: unknown, what = 'payment'): string {
  if (typeof key === 'string' && key.trim() !== '' && key.length <= LIMITS.idempotencyKeyChars) return key;
  const message = `must be 1 to ${LIMITS.idempotencyKeyChars} characters that name this ${what}, such as a UUID; send the same on a retry`;
  throw Problem.invalidField('Idempotency-Key', message);
}
