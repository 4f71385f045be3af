import { sentPaymentIn } from './sent-payment.js';

it.each([
  [
    'PAYOUTS-ITEM.SUCCEEDED',
    { sender_batch_id: 'b', payout_item: { sender_item_id: 'p' } },
    { reference: 'p', senderBatchId: 'b' },
  ],
  ['CAPTURE.REFUNDED', { invoice_id: 'p' }, { reference: 'p' }],
  ['CAPTURE.COMPLETED', { invoice_id: 'p', custom_id: 'p' }, { reference: 'p' }],
  ['CAPTURE.COMPLETED', { invoice_id: 'p' }, undefined],
  ['CAPTURE.COMPLETED', null, undefined],
])('reads %s with %j', (type, resource, sent) => {
  expect(sentPaymentIn({ id: 'WH-1', event_type: `PAYMENT.${type}`, resource })).toEqual(sent);
});
