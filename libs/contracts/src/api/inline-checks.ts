import { z } from 'zod';
import { LIMITS } from '../limits.js';

const Name = z.string().max(LIMITS.nameChars);
const Seconds = z.number().min(-1e12).max(1e12).describe('Unix seconds.');

/** These names are the drift checker's, so that its clients work unchanged. */
export const InlineMandate = z.object({
  payee_id: Name,
  audience: Name,
  max_amount_minor: z.int(),
  currency: Name,
  valid_from: Seconds,
  valid_until: Seconds,
  allowed_intents: z.array(Name).max(LIMITS.listItems).default([]),
});
export type InlineMandate = z.infer<typeof InlineMandate>;

export const InlineAction = z.object({
  intent: Name.optional(),
  payee_id: Name.optional(),
  audience: Name.optional(),
  amount_minor: z.int(),
  currency: Name,
  at: Seconds.optional().describe('The instant to judge it at, in Unix seconds; now by default.'),
});
export type InlineAction = z.infer<typeof InlineAction>;

export const InlineSession = z.object({
  mandate: InlineMandate,
  actions: z.array(InlineAction).max(LIMITS.batchActions),
});
export type InlineSession = z.infer<typeof InlineSession>;

export const InlineDecision = z.object({
  verdict: z.enum(['ALLOW', 'DENY']),
  rule: z.string().describe('The first rule that failed, or "-".'),
  at: z.number(),
});

export const InlineReport = z.object({
  submitted: z.int(),
  allowed: z.int(),
  denied: z.int(),
  breach_by_rule: z.record(z.string(), z.int()),
  fingerprint: z
    .string()
    .describe('16 hex digits of the hash that chains the rows; a reference for the trace.'),
});

export const InlineResult = z.object({ decisions: z.array(InlineDecision), report: InlineReport });
export type InlineResult = z.infer<typeof InlineResult>;

/** The six rules that judge an inline mandate, in their order. */
export const INLINE_RULES = {
  amount: 'The amount must be more than zero and within the cap.',
  payee: 'The money may go only to the payee that the mandate names.',
  audience: 'The payment must be for the audience that the mandate names.',
  currency: "The currency must be the mandate's; nothing is converted.",
  window: 'The instant must lie within the validity window, both ends included.',
  intent: 'The intent must be listed; an empty list allows nothing.',
} as const;
