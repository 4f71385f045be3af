import { isPayPalId, refundRequest } from '#paypal-client';
import { ofMovement, resultOf } from './call-result.js';
import type { PaymentRail } from './rail.js';

export const refund: PaymentRail = {
  firstOperation: 'refund',
  resourceIdField: 'refundId',
  transferIdField: 'refundId',
  feeField: 'returnedFee',
  // It goes to whoever paid the capture.
  paysAccount: false,
  needsPayer: false,

  request: ({ payment, terms: { captureId = '' } }) =>
    isPayPalId(captureId) ? refundRequest(payment, captureId) : 'The captureId is not a PayPal id.',

  async send(paypal, { request, notAfter }) {
    return resultOf(await paypal.sendRefund(request, notAfter), ofMovement);
  },

  async read(paypal, { refundId = '' }) {
    return resultOf(await paypal.readRefund(refundId), ofMovement);
  },
};
