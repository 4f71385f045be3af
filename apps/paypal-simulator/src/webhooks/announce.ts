import { batchHeaderView, captureView, payoutItemView, refundView } from '../api/views.js';
import type { Transfer, TransferKind } from '../books/records.js';
import type { Context } from '../context.js';

const ITEM = 'PAYMENT.PAYOUTS-ITEM';

const EVENT_TYPES: Readonly<Record<TransferKind, Readonly<Record<string, string>>>> = {
  payout: {
    SUCCESS: `${ITEM}.SUCCEEDED`,
    FAILED: `${ITEM}.FAILED`,
    BLOCKED: `${ITEM}.BLOCKED`,
    ONHOLD: `${ITEM}.HELD`,
    UNCLAIMED: `${ITEM}.UNCLAIMED`,
    RETURNED: `${ITEM}.RETURNED`,
    REFUNDED: `${ITEM}.REFUNDED`,
    REVERSED: `${ITEM}.REFUNDED`,
  },
  capture: {
    COMPLETED: 'PAYMENT.CAPTURE.COMPLETED',
    PENDING: 'PAYMENT.CAPTURE.PENDING',
    DECLINED: 'PAYMENT.CAPTURE.DECLINED',
    FAILED: 'PAYMENT.CAPTURE.DENIED',
  },
  refund: {
    COMPLETED: 'PAYMENT.CAPTURE.REFUNDED',
    PENDING: 'PAYMENT.REFUND.PENDING',
    FAILED: 'PAYMENT.REFUND.FAILED',
    CANCELLED: 'PAYMENT.REFUND.FAILED',
  },
  outside: {},
};

/** Publishes the events that PayPal sends when a transfer reaches its present status. */
export function announce(context: Context, transfer: Transfer): void {
  const { webhooks, books } = context;
  const { id, kind, status, parentId = '' } = transfer;
  const type = EVENT_TYPES[kind][status];
  if (type === undefined) return;
  if (kind === 'capture') return webhooks.publish(type, kind, id, () => captureView(context, transfer));
  if (kind === 'refund') return webhooks.publish(type, kind, id, () => refundView(context, transfer));
  const { denial, returnId = id } = transfer;
  if (denial === undefined || denial === 'failed')
    webhooks.publish(type, 'payouts_item', returnId, () => payoutItemView(context, transfer));
  const batch = books.journal.table('batches').get(parentId);
  if (batch?.transferIds.at(-1) !== id || (status !== 'SUCCESS' && !denial)) return;
  const ending = denial ? 'DENIED' : 'SUCCESS';
  webhooks.publish(`PAYMENT.PAYOUTSBATCH.${ending}`, 'payouts', batch.id, () => ({
    batch_header: batchHeaderView(context, batch, ending),
  }));
}
