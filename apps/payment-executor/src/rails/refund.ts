import { isPayPalId, refundRequest } from '#paypal-client';
import { ofMovement, resultOf } from './call-result.js';
import { lowBalanceIn, type PaymentRail } from './rail.js';

export const refund: PaymentRail = {
  firstOperation: 'refund',
  resourceIdField: 'refundId',
  transferIdField: 'refundId',
  feeField: 'returnedFee',
  // It goes to whoever paid the capture.
  paysAccount: false,
  needsPayer: false,
  troubleIn: lowBalanceIn,

  request: ({ payment, retryKey, terms: { captureId = '' } }) =>
    isPayPalId(captureId) ? refundRequest(payment, captureId, retryKey) : 'The captureId is not a PayPal id.',

  async send(paypal, { request, notAfter }, { references: [own = ''] }) {
    return resultOf(await paypal.sendRefund(request, notAfter), (movement) => ({
      kind: 'movement',
      movement,
      // The key outlives a database that forgot its first refund, and PayPal then answers with that one.
      isAdopted: movement.references.length > 0 && !movement.references.includes(own),
    }));
  },

  async read(paypal, { refundId = '' }) {
    return resultOf(await paypal.readRefund(refundId), ofMovement);
  },
};
