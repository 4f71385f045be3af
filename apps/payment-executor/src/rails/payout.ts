import { payoutRequest, type PayoutBatch } from '#paypal-client';
import { adopt, resultOf, type CallResult } from './call-result.js';
import { NO_ACCOUNT, type PaymentRail } from './rail.js';

function ofBatch({ id, status, items }: PayoutBatch, isAdopted: boolean): CallResult {
  const [item, ...others] = items;
  if (others.length > 0)
    return { kind: 'unexplained', detail: `Batch ${id} has ${items.length} items, and ours has one.` };
  if (item)
    return { kind: 'movement', movement: { ...item, ids: { ...item.ids, payoutBatchId: id } }, isAdopted };
  if (status === 'DENIED' || status === 'CANCELED')
    return { kind: 'unexplained', detail: `Batch ${id} is ${status}, and shows no item.` };
  return isAdopted
    ? { kind: 'unknown', detail: `Batch ${id} has our batch id, and shows no item yet.` }
    : { kind: 'accepted', ids: { payoutBatchId: id } };
}

export const payout: PaymentRail = {
  firstOperation: 'payout',
  resourceIdField: 'payoutBatchId',
  transferIdField: 'transactionId',
  feeField: 'fee',
  paysAccount: true,
  needsPayer: false,

  request: ({ payment, terms: { account } }) =>
    account === undefined ? NO_ACCOUNT : payoutRequest(payment, account),

  async send(paypal, { request, notAfter }) {
    const sent = await paypal.sendPayout(request, notAfter);
    if (sent.kind === 'ok') {
      const read = await paypal.readPayoutBatch(sent.value.id);
      return read.kind === 'ok'
        ? ofBatch(read.value, false)
        : { kind: 'accepted', ids: { payoutBatchId: sent.value.id } };
    }
    if (sent.kind !== 'refused' || sent.code !== 'SENDER_BATCH_ID_USED') return sent;
    if (sent.existingBatchId === undefined)
      return { kind: 'unexplained', detail: `${sent.detail}. It did not say by which batch.` };
    return adopt(sent, await paypal.readPayoutBatch(sent.existingBatchId), (batch) => ofBatch(batch, true));
  },

  async read(paypal, { payoutBatchId = '' }) {
    return resultOf(await paypal.readPayoutBatch(payoutBatchId), (batch) => ofBatch(batch, false));
  },
};
