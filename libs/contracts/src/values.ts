import { z } from 'zod';
import { DECIMAL_PATTERN } from '#money';

export const ROLES = ['admin', 'approver', 'auditor', 'finance', 'agent'] as const;
export type Role = (typeof ROLES)[number];

export const PAYMENT_ID = /^pay-[0-9A-Z]{26}$/;

export const RUN_ID = /^run-[0-9A-Z]{26}$/;

export const RAILS = ['payout', 'order', 'refund'] as const;
export type Rail = (typeof RAILS)[number];

export const VERDICTS = ['ALLOW', 'DENY', 'HOLD'] as const;
export type Verdict = (typeof VERDICTS)[number];

/** In the order in which they are checked. */
export const RULES = [
  'mandate',
  'amount',
  'payee',
  'audience',
  'currency',
  'window',
  'intent',
  'evidence',
] as const;
export type Rule = (typeof RULES)[number];

export const MANDATE_STATUSES = ['active', 'paused', 'revoked', 'superseded'] as const;
export type MandateStatus = (typeof MANDATE_STATUSES)[number];

const AMOUNT_SPELLING = 'must be a decimal string with a point, such as "6.40"';
export const Amount = z.string({ error: AMOUNT_SPELLING }).regex(DECIMAL_PATTERN, { error: AMOUNT_SPELLING });

export const Instant = z.iso.datetime({
  offset: true,
  error: 'must be a date and time with a zone, such as "2027-01-01T00:00:00Z"',
});

/** Who did something: a key or token subject, or a service acting by itself. */
export const Actor = z.object({ id: z.string(), name: z.string(), role: z.enum([...ROLES, 'system']) });
export type Actor = z.infer<typeof Actor>;

export const PayPalIds = z.object({
  payoutBatchId: z.string().optional(),
  payoutItemId: z.string().optional(),
  transactionId: z.string().optional(),
  orderId: z.string().optional(),
  captureId: z.string().optional(),
  refundId: z.string().optional(),
});
export type PayPalIds = z.infer<typeof PayPalIds>;

export const Money = z.object({ amount: Amount, currency: z.string() });
export type Money = z.infer<typeof Money>;

export interface Page<Item> {
  readonly items: Item[];
  readonly next: string | null;
}

export function pageOf<Item extends z.ZodType>(item: Item): z.ZodType<Page<z.infer<Item>>> {
  return z.object({ items: z.array(item), next: z.string().nullable() });
}

/** PayPal's records are matched by it, so no text that an agent sends to PayPal may hold one. */
export const PAYMENT_ID_IN_TEXT = /pay-[0-9A-Z]{26}/i;
