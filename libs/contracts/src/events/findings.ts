import { z } from 'zod';

export const FINDING_EVENTS = {
  'outlay.finding.opened.v1': z.object({
    findingId: z.string(),
    kind: z.string(),
    message: z.string(),
    paymentId: z.string().optional(),
    /** Asks `mandate-policy` to freeze all spending. */
    freeze: z.boolean(),
  }),
};
