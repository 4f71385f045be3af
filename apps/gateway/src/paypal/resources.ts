import {
  isFreed,
  type Capture,
  type Payment,
  type PaymentStatus,
  type Run,
  type RunStatus,
} from '#contracts';
import { unpaidItemError } from './errors.js';
import type { PageQuery } from './requests.js';

/** PayPal's names for each status: of an item, of a batch with that one item, and of a refund. */
const STATUSES: Readonly<Record<PaymentStatus, readonly [item: string, batch: string, refund: string]>> = {
  held: ['PENDING', 'PENDING', 'PENDING'],
  scheduled: ['PENDING', 'PENDING', 'PENDING'],
  approved: ['PENDING', 'PENDING', 'PENDING'],
  awaiting_payer: ['PENDING', 'PENDING', 'PENDING'],
  pending: ['PENDING', 'PROCESSING', 'PENDING'],
  unknown: ['PENDING', 'PROCESSING', 'PENDING'],
  paid: ['SUCCESS', 'SUCCESS', 'COMPLETED'],
  returned: ['RETURNED', 'SUCCESS', 'FAILED'],
  denied: ['FAILED', 'DENIED', 'FAILED'],
  failed: ['FAILED', 'DENIED', 'FAILED'],
  rejected: ['FAILED', 'DENIED', 'CANCELLED'],
  expired: ['FAILED', 'DENIED', 'CANCELLED'],
};

const RUN_STATUSES: Readonly<Record<RunStatus, string>> = {
  deciding: 'PENDING',
  held: 'PENDING',
  scheduled: 'PENDING',
  paying: 'PROCESSING',
  completed: 'SUCCESS',
  denied: 'DENIED',
  rejected: 'DENIED',
  expired: 'DENIED',
  stopped: 'CANCELED',
};

const link = (href: string, rel = 'self'): object => ({ href, rel, method: 'GET' });

export const batchUrl = (base: string, id: string): string => `${base}/v1/payments/payouts/${id}`;

/** PayPal's statuses cannot say that a person must approve, or that the money may have moved. */
const explained = ({ status, statusMessage }: Payment | Run): object => ({ status, message: statusMessage });

export function itemOf(payment: Payment, base: string): object {
  const { id, status, amount, currency, fee, metadata = {}, runId = id } = payment;
  const receiver = metadata.receiver ?? payment.payee ?? '';
  return {
    payout_item_id: id,
    transaction_id: payment.paypalIds.transactionId,
    transaction_status: payment.isUnclaimed ? 'UNCLAIMED' : STATUSES[status][0],
    payout_item_fee: fee && { currency: fee.currency, value: fee.amount },
    payout_batch_id: runId,
    sender_batch_id: metadata.sender_batch_id,
    payout_item: {
      recipient_type: metadata.receiver && (receiver.includes('@') ? 'EMAIL' : 'PAYPAL_ID'),
      amount: { currency, value: amount },
      note: payment.memo,
      receiver,
      sender_item_id: metadata.sender_item_id,
    },
    errors: status === 'denied' || isFreed(status) ? unpaidItemError(payment) : undefined,
    links: [link(`${base}/v1/payments/payouts-item/${id}`, 'item')],
    outlay: explained(payment),
  };
}

/** One payment is its own batch. */
export function batchOf(batch: Payment | Run, senderBatchId: string | undefined, base: string): object {
  const isRun = 'itemCount' in batch;
  return {
    batch_header: {
      payout_batch_id: batch.id,
      batch_status: isRun
        ? RUN_STATUSES[batch.status]
        : batch.isUnclaimed
          ? 'SUCCESS'
          : STATUSES[batch.status][1],
      time_created: isRun ? batch.createdAt : batch.decidedAt,
      sender_batch_header: { sender_batch_id: senderBatchId },
      amount: { currency: batch.currency, value: isRun ? batch.total : batch.amount },
      fees: isRun
        ? { currency: batch.currency, value: batch.fees }
        : batch.fee && { currency: batch.fee.currency, value: batch.fee.amount },
    },
    links: [link(batchUrl(base, batch.id))],
    outlay: explained(batch),
  };
}

export function batchPageOf(
  batch: Payment | Run,
  items: readonly Payment[],
  { page, page_size }: PageQuery,
  base: string,
): object {
  const count =
    'itemCount' in batch ? Object.values(batch.byStatus).reduce((sum, each) => sum + each.count, 0) : 1;
  const pages = Math.ceil(count / page_size);
  const urlOf = (nth: number): string => `${batchUrl(base, batch.id)}?page_size=${page_size}&page=${nth}`;
  return {
    ...batchOf(batch, items[0]?.metadata?.sender_batch_id, base),
    total_items: count,
    total_pages: pages,
    items: items.map((item) => itemOf(item, base)),
    links: [link(urlOf(page)), ...(page < pages ? [link(urlOf(page + 1), 'next')] : [])],
  };
}

export function refundOf(payment: Payment, base: string): object {
  const { id, status, amount, currency, invoice, memo, metadata, captureId = '', decidedAt } = payment;
  return {
    id,
    status: STATUSES[status][2],
    outlay: explained(payment),
    amount: { currency_code: currency, value: amount },
    invoice_id: invoice,
    custom_id: metadata?.custom_id,
    note_to_payer: memo,
    create_time: decidedAt,
    links: [
      link(`${base}/v2/payments/refunds/${id}`),
      link(`${base}/v2/payments/captures/${encodeURIComponent(captureId)}`, 'up'),
    ],
  };
}

export function captureOf({ id, status, amount, currency, capturedAt }: Capture, base: string): object {
  const url = `${base}/v2/payments/captures/${id}`;
  return {
    id,
    status: status ?? undefined,
    amount: amount === null || currency === null ? undefined : { currency_code: currency, value: amount },
    create_time: capturedAt ?? undefined,
    links: [link(url), { href: `${url}/refund`, rel: 'refund', method: 'POST' }],
  };
}
