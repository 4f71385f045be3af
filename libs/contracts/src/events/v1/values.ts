import { z } from 'zod';

/**
 * Everything in this folder is frozen, because signed history has these shapes for good. It imports nothing from the
 * API, whose fields, choices and limits may change.
 */
export const Amount = z.string().regex(/^-?\d{1,30}(\.\d{1,30})?$/);
export const Instant = z.iso.datetime({ offset: true });
export const Money = z.object({ amount: Amount, currency: z.string() });
export const Rail = z.enum(['payout', 'order', 'refund']);
export const Role = z.enum(['admin', 'approver', 'auditor', 'finance', 'agent']);
export const Actor = z.object({
  id: z.string(),
  name: z.string(),
  role: z.enum([...Role.options, 'system']),
});
