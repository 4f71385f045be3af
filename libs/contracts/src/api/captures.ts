import { z } from 'zod';
import { PAYMENT_STATUSES } from '../payment-status.js';
import { Amount, Instant } from '../values.js';

/** What PayPal tells the executor of a capture. Any of it may be missing. */
export const CaptureAtPayPal = z.object({
  id: z.string(),
  amount: Amount.nullable(),
  currency: z.string().nullable(),
  status: z.string().nullable().describe("PayPal's own, such as COMPLETED, PARTIALLY_REFUNDED or REFUNDED."),
  capturedAt: Instant.nullable(),
  payer: z
    .object({ name: z.string().optional(), email: z.string().optional(), id: z.string().optional() })
    .nullable()
    .describe('Who a refund would go to. PayPal tells it only while this app can read the order.'),
});
export type CaptureAtPayPal = z.infer<typeof CaptureAtPayPal>;

export const KnownRefunds = z.object({
  refunds: z
    .array(
      z.object({
        id: z.string(),
        amount: Amount,
        currency: z.string(),
        status: z.enum(PAYMENT_STATUSES),
        decidedAt: Instant,
      }),
    )
    .describe(
      'Those that any agent was allowed, newest first. Refunds made at PayPal itself show only in `status`.',
    ),
});
export type KnownRefunds = z.infer<typeof KnownRefunds>;

export const Capture = z.object({
  ...CaptureAtPayPal.shape,
  ...KnownRefunds.shape,
  refunded: Amount.nullable().describe('The sum of those refunds that are paid or may still be.'),
});
export type Capture = z.infer<typeof Capture>;
