import type { EventData } from '#contracts';
import { formatAmount, toCents } from '#money';
import { NOTE_BYTES, noteOf, type NoteText } from './note.js';

/** A call that changes something, whole, so that it can be stored and sent again byte for byte. */
export type PayPalRequest = Readonly<EventData<'payment.attempt-started'>['request']>;

export interface PaymentTerms extends NoteText {
  /** At most 63 characters from A-Z, a-z, 0-9 and the hyphen. It goes in every field that PayPal gives back. */
  readonly reference: string;
  readonly amount: string;
  readonly currency: string;
}

const HOUR_MS = 3_600_000;

/** How long PayPal recognises a repeat of each call. After that, a repeat is a new payment. */
export const KEY_RETENTION_MS = {
  payout: 30 * 24 * HOUR_MS,
  create_order: 6 * HOUR_MS,
  capture: 6 * HOUR_MS,
  refund: 45 * 24 * HOUR_MS,
} as const;

/** Whether text can stand in a path as the id of a PayPal resource. */
export function isPayPalId(text: string): boolean {
  return /^[\w-]{1,64}$/.test(text);
}

export function pathSegment(id: string): string {
  if (!isPayPalId(id)) throw new RangeError(`Not a PayPal id: ${JSON.stringify(id)}`);
  return id;
}

const spelled = ({ amount, currency }: PaymentTerms): string => formatAmount(toCents(amount), currency);
const moneyOf = (terms: PaymentTerms): object => ({ currency_code: terms.currency, value: spelled(terms) });
export const isEmail = (account: string): boolean => account.includes('@');

interface PayoutBody {
  readonly items: readonly object[];
}

/** It is `sender_batch_id`, not the header, that stops a second payout. PayPal does not deduplicate items. */
function batchOf(senderBatchId: string, items: PayoutBody['items']): PayPalRequest {
  const body = JSON.stringify({ sender_batch_header: { sender_batch_id: senderBatchId }, items });
  return { path: '/v1/payments/payouts', requestId: senderBatchId, body };
}

/** The items of these payout requests, as one batch. */
export function mergePayouts(senderBatchId: string, requests: readonly PayPalRequest[]): PayPalRequest {
  return batchOf(
    senderBatchId,
    requests.flatMap(({ body }) => (JSON.parse(body) as PayoutBody).items),
  );
}

/** A batch of one, under the payment's own reference. */
export function payoutRequest(terms: PaymentTerms, account: string): PayPalRequest {
  const { reference, currency } = terms;
  const item = {
    recipient_type: isEmail(account) ? 'EMAIL' : 'PAYPAL_ID',
    receiver: account,
    amount: { currency, value: spelled(terms) },
    sender_item_id: reference,
    note: noteOf(reference, terms, NOTE_BYTES.payout),
  };
  return batchOf(reference, [item]);
}

/** `returnUrl` is where PayPal sends the payer afterwards, whether they approve or cancel. */
export function orderRequest(terms: PaymentTerms, account: string, returnUrl?: string): PayPalRequest {
  const { reference } = terms;
  const unit = {
    reference_id: reference,
    custom_id: reference,
    invoice_id: reference,
    description: noteOf(reference, terms, NOTE_BYTES.order),
    amount: moneyOf(terms),
    payee: isEmail(account) ? { email_address: account } : { merchant_id: account },
  };
  const experience = {
    user_action: 'PAY_NOW',
    shipping_preference: 'NO_SHIPPING',
    return_url: returnUrl,
    cancel_url: returnUrl,
  };
  const body = {
    intent: 'CAPTURE',
    purchase_units: [unit],
    payment_source: { paypal: { experience_context: experience } },
  };
  return { path: '/v2/checkout/orders', requestId: `${reference}-order`, body: JSON.stringify(body) };
}

export function captureRequest(reference: string, orderId: string): PayPalRequest {
  return {
    path: `/v2/checkout/orders/${pathSegment(orderId)}/capture`,
    requestId: `${reference}-capture`,
    body: '{}',
  };
}

/** The amount is always stated: without one, PayPal refunds all that is left. */
export function refundRequest(terms: PaymentTerms, captureId: string, key = terms.reference): PayPalRequest {
  const { reference } = terms;
  const body = {
    amount: moneyOf(terms),
    custom_id: reference,
    invoice_id: reference,
    note_to_payer: noteOf(reference, terms, NOTE_BYTES.refund),
  };
  return {
    path: `/v2/payments/captures/${pathSegment(captureId)}/refund`,
    requestId: `${key}-refund`,
    body: JSON.stringify(body),
  };
}
