import { hash } from 'node:crypto';
import { decimal, hundredths } from '../books/amounts.js';
import { isOwnAccount } from '../books/books.js';
import { SIMULATED_ACCOUNT, standingOf, type Batch, type Order, type Transfer } from '../books/records.js';
import type { Context } from '../context.js';

type View = Record<string, unknown>;
type Source = Pick<Context, 'books' | 'publicUrl'>;

export const timeOf = (at: number): string => `${new Date(at).toISOString().slice(0, 19)}Z`;
export const money = (value: string, currency: string): View => ({ currency_code: currency, value });

export function link(
  { publicUrl }: Pick<Source, 'publicUrl'>,
  rel: string,
  path: string,
  method = 'GET',
): View {
  return { href: publicUrl() + path, rel, method };
}

/** Every address has an account id of its own, the same on each run. */
export function accountIdOf(account: string): string {
  if (isOwnAccount(account)) return SIMULATED_ACCOUNT.id;
  if (!account.includes('@')) return account;
  const digits = hash('sha256', account.toLowerCase(), 'hex').slice(0, 13);
  return digits.toUpperCase().replaceAll('0', 'X').replaceAll('1', 'Y');
}

function party(account: string): View {
  return { email_address: account.includes('@') ? account : undefined, merchant_id: accountIdOf(account) };
}

const feeCharged = (item: Transfer): bigint =>
  item.denial || standingOf(item) === 'failed' ? 0n : hundredths(item.fee);

function shownStatus({ status, denial }: Transfer): string | undefined {
  if (denial === undefined || denial === 'failed') return status;
  return denial === 'pending' ? 'PENDING' : undefined;
}

export function payoutItemView(source: Source, item: Transfer): View {
  const { currency, receiver, payoutItemId = '', parentId = '' } = item;
  const status = shownStatus(item);
  const hasFailed = standingOf(item) === 'failed' && status === item.status;
  const failure = item.denial ? 'RISK_DECLINE' : 'RECEIVER_ACCOUNT_LOCKED';
  const error = hasFailed ? failure : status === 'UNCLAIMED' && 'RECEIVER_UNREGISTERED';
  return {
    payout_item_id: payoutItemId,
    transaction_id: hasFailed || item.denial ? undefined : (item.returnId ?? item.id),
    transaction_status: status,
    payout_item_fee: { currency, value: decimal(feeCharged(item), currency) },
    payout_batch_id: parentId,
    sender_batch_id: source.books.journal.table('batches').get(parentId)?.senderBatchId,
    payout_item: {
      recipient_type: receiver.includes('@') ? 'EMAIL' : 'PAYPAL_ID',
      // PayPal does not normalise its replies: "6.40" can come back as "6.4".
      amount: { currency, value: item.amount.replace(/(\.\d)0$/, '$1') },
      receiver,
      sender_item_id: item.reference,
      note: item.note,
    },
    time_processed: timeOf(item.updatedAt),
    errors: error
      ? { name: error, message: 'The receiver cannot take this payout.', debug_id: item.id }
      : undefined,
    links: [link(source, 'item', `/v1/payments/payouts-item/${payoutItemId}`)],
  };
}

/** The header in the answer to a new batch, which has no totals. */
export function newBatchHeaderView(batch: Batch, status: string): View {
  return {
    payout_batch_id: batch.id,
    batch_status: status,
    time_created: timeOf(batch.createdAt),
    sender_batch_header: { sender_batch_id: batch.senderBatchId },
  };
}

export function batchHeaderView({ books }: Source, batch: Batch, status: string): View {
  const items = batch.transferIds.flatMap((id) => books.transfer(id) ?? []);
  const currency = items[0]?.currency ?? '';
  const total = (of: (item: Transfer) => bigint): View => {
    const sum = items.reduce((sofar, item) => sofar + of(item), 0n);
    return { currency, value: decimal(sum, currency) };
  };
  return {
    ...newBatchHeaderView(batch, status),
    amount: total(({ amount }) => hundredths(amount)),
    fees: total(feeCharged),
  };
}

function paymentFields(transfer: Transfer): View {
  return {
    id: transfer.id,
    status: transfer.status,
    status_details: transfer.status === 'PENDING' ? { reason: 'ECHECK' } : undefined,
    amount: money(transfer.amount, transfer.currency),
    invoice_id: transfer.invoice,
    custom_id: transfer.reference,
    create_time: timeOf(transfer.createdAt),
    update_time: timeOf(transfer.updatedAt),
  };
}

function breakdown({ amount, fee, currency }: Transfer): View {
  return {
    gross_amount: money(amount, currency),
    paypal_fee: money(fee, currency),
    net_amount: money(decimal(hundredths(amount) - hundredths(fee), currency), currency),
  };
}

export function captureView(source: Source, capture: Transfer): View {
  const { id, parentId: orderId } = capture;
  return {
    ...paymentFields(capture),
    final_capture: true,
    payee: party(capture.receiver),
    seller_receivable_breakdown: capture.movedAt === undefined ? undefined : breakdown(capture),
    supplementary_data: { related_ids: { order_id: orderId } },
    links: [
      link(source, 'self', `/v2/payments/captures/${id}`),
      link(source, 'refund', `/v2/payments/captures/${id}/refund`, 'POST'),
      link(source, 'up', `/v2/checkout/orders/${orderId}`),
    ],
  };
}

/** As at PayPal, the refunded capture is named only in the `up` link. */
export function refundView(source: Source, refund: Transfer): View {
  const total = source.books.transfer(refund.parentId ?? '')?.refunded ?? refund.amount;
  return {
    ...paymentFields(refund),
    note_to_payer: refund.note,
    seller_payable_breakdown: { ...breakdown(refund), total_refunded_amount: money(total, refund.currency) },
    links: [
      link(source, 'self', `/v2/payments/refunds/${refund.id}`),
      link(source, 'up', `/v2/payments/captures/${refund.parentId}`),
    ],
  };
}

export function orderView(source: Source, order: Order): View {
  const { id, status, payer } = order;
  const capture = source.books.transfer(order.captureId ?? '');
  const approval = link(
    source,
    status === 'CREATED' ? 'approve' : 'payer-action',
    `/checkoutnow?token=${id}`,
  );
  return {
    id,
    intent: 'CAPTURE',
    status,
    purchase_units: [
      {
        reference_id: order.referenceId,
        amount: money(order.amount, order.currency),
        payee: party(capture?.receiver ?? order.receiver),
        description: order.description,
        custom_id: order.reference,
        invoice_id: order.invoice,
        payments: capture && { captures: [captureView(source, capture)] },
      },
    ],
    payer: payer === undefined ? undefined : { email_address: payer, payer_id: accountIdOf(payer) },
    create_time: timeOf(order.createdAt),
    links: [link(source, 'self', `/v2/checkout/orders/${id}`), ...(payer === undefined ? [approval] : [])],
  };
}
