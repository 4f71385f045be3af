import { z } from 'zod';
import { PAYMENT_STATUSES } from '../payment-status.js';

/** An RFC 9457 problem. */
export const ProblemBody = z.object({
  type: z.string(),
  title: z.string(),
  status: z.int(),
  detail: z.string().describe('The cause and the fix, as sentences.'),
  paymentId: z.string().optional().describe('For a reused idempotency key: the payment that has it.'),
  paymentStatus: z.enum(PAYMENT_STATUSES).optional(),
  errors: z.array(z.object({ field: z.string(), message: z.string() })).optional(),
});
export type ProblemBody = z.infer<typeof ProblemBody>;
