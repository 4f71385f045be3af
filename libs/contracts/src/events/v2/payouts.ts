import { z } from 'zod';

export const PAYOUT_EVENTS = {
  /**
   * PayPal refused every call that held this payment, so it may now be sent under another `sender_batch_id`. Nothing else
   * changes a payment's key, and a release that would go on using the old one halts here.
   */
  'outlay.payment.batch-left.v1': z.object({
    paymentId: z.string(),
    rootId: z.string(),
    senderBatchId: z.string(),
    /** The size of the largest batch that it may join. */
    maxItems: z.int().min(1),
    detail: z.string(),
  }),
};
