import { captureRequest, orderRequest, type Order, type PayPalClient } from '#paypal-client';
import { ofMovement, resultOf, unread, type CallResult } from './call-result.js';
import { NO_ACCOUNT, type Call, type PaymentRail } from './rail.js';

function ofOrder(order: Order, isAdopted = false): CallResult {
  const [capture, ...others] = order.captures;
  if (others.length > 0)
    return { kind: 'unexplained', detail: `Order ${order.id} has ${order.captures.length} captures.` };
  return capture ? { kind: 'movement', movement: capture, isAdopted } : { kind: 'uncaptured_order', order };
}

async function capture(
  paypal: PayPalClient,
  { request, notAfter, ids: { orderId = '' } }: Call,
): Promise<CallResult> {
  const sent = await paypal.sendOrder(request, notAfter);
  const captureIn = (order: Order, isAdopted: boolean, otherwise: CallResult): CallResult =>
    order.captures.length > 0 ? ofOrder(order, isAdopted) : otherwise;
  const uncaptured: CallResult = {
    kind: 'unknown',
    detail: `PayPal took the capture of order ${orderId}, and shows none.`,
  };
  if (sent.kind === 'ok') return captureIn(sent.value, false, uncaptured);
  if (sent.kind !== 'refused' || !['ORDER_ALREADY_CAPTURED', 'DUPLICATE_INVOICE_ID'].includes(sent.code))
    return sent;
  const read = await paypal.readOrder(orderId);
  return read.kind === 'ok'
    ? captureIn(read.value, true, { kind: 'unexplained', detail: sent.detail })
    : unread(sent, read);
}

/** Two calls: one creates the order, and one captures it once its payer has approved. */
export const order: PaymentRail = {
  firstOperation: 'create_order',
  resourceIdField: 'orderId',
  transferIdField: 'captureId',
  feeField: 'payeeFee',
  paysAccount: true,
  needsPayer: true,
  // It is paid from its payer's balance.
  troubleIn: () => undefined,

  request({ operation, payment, terms: { account }, ids, returnUrl }) {
    if (operation === 'capture') return captureRequest(payment.reference, ids.orderId ?? '');
    return account === undefined ? NO_ACCOUNT : orderRequest(payment, account, returnUrl);
  },

  async send(paypal, call) {
    if (call.operation === 'capture') return capture(paypal, call);
    return resultOf(await paypal.sendOrder(call.request, call.notAfter), ofOrder);
  },

  async read(paypal, { orderId = '', captureId }) {
    const reply = await paypal.readOrder(orderId);
    // An order may be forgotten while its capture is still pending.
    if (reply.kind !== 'refused' || captureId === undefined) return resultOf(reply, ofOrder);
    return resultOf(await paypal.readCapture(captureId), ofMovement);
  },
};
