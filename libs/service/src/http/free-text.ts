import type { z } from 'zod';
import { documentIdsIn, LIMITS, parseWith, type Proposal } from '#contracts';
import { Problem, valid } from './problem.js';

const tooMuchEvidence = (limit: string): Problem =>
  Problem.tooLarge(`evidence holds more than ${limit}. Send the part that shows the amount and the payee.`);

/** Reads a body with reasoning and evidence, where too much of either is 413 and not 400. */
export function readWithText<Body extends Pick<Proposal, 'reasoning' | 'evidence'>>(
  schema: z.ZodType<Body>,
  input: unknown,
): Body {
  const { evidence, reasoning } = (input ?? {}) as Record<string, unknown>;
  if (Array.isArray(evidence) && evidence.length > LIMITS.evidenceItems)
    throw tooMuchEvidence(`${LIMITS.evidenceItems} items`);
  if (typeof reasoning === 'string' && reasoning.length > LIMITS.reasoningChars)
    throw Problem.tooLarge(`reasoning holds more than ${LIMITS.reasoningChars} characters. Shorten it.`);
  const body = valid(parseWith(schema, input));
  const evidenceBytes = (body.evidence ?? []).reduce(
    (bytes, { text = '' }) => bytes + Buffer.byteLength(text),
    0,
  );
  if (evidenceBytes > LIMITS.evidenceBytes) throw tooMuchEvidence(`${LIMITS.evidenceBytes} bytes of text`);
  if (documentIdsIn(body.evidence).length > LIMITS.evidenceDocuments)
    throw tooMuchEvidence(`${LIMITS.evidenceDocuments} documents`);
  return body;
}
