import { z } from 'zod';
import { lenient, OptionalText } from './replies.js';
import type { WebhookEvent } from './reports.js';

const Resource = z
  .object({
    invoice_id: OptionalText,
    custom_id: OptionalText,
    sender_batch_id: OptionalText,
    payout_item: lenient(z.object({ sender_item_id: OptionalText })),
  })
  .catch({});

/** The sender's reference in an event about a payout item, a capture or a refund. A payout also gives its batch id, or ''. */
export function sentPaymentIn(
  event: WebhookEvent,
): { reference: string; senderBatchId?: string } | undefined {
  if (!/^PAYMENT\.(PAYOUTS-ITEM|CAPTURE|REFUND)\./.test(event.event_type)) return undefined;
  const {
    invoice_id: invoice,
    custom_id: custom,
    sender_batch_id: senderBatchId = '',
    payout_item: item,
  } = Resource.parse(event.resource);
  if (item?.sender_item_id) return { reference: item.sender_item_id, senderBatchId };
  // A capture may be a sale whose buyer chose the invoice id. Our orders have the reference in both fields.
  const isRefund = event.event_type.includes('REFUND');
  return invoice && (isRefund || custom === invoice) ? { reference: invoice } : undefined;
}
