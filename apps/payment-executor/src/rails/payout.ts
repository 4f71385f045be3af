import {
  payoutRequest,
  type Movement,
  type PayoutBatch,
  type PayPalClient,
  type Reply,
} from '#paypal-client';
import { ofMovement, resultOf, unread, type CallResult } from './call-result.js';
import { NO_ACCOUNT, type Members, type PaymentRail, type ResultFor } from './rail.js';

/** Reads pages until every member is found. It relies neither on the page size asked for nor on a count of pages. */
async function readBatch(
  paypal: PayPalClient,
  id: string,
  { references, isShared }: Members,
): Promise<Reply<PayoutBatch>> {
  const items = new Map<string | undefined, Movement>();
  const missing = new Set(isShared ? references : []);
  for (let page = 1; ; page++) {
    const reply = await paypal.readPayoutBatch(id, page);
    if (reply.kind !== 'ok') return reply;
    const before = items.size;
    for (const item of reply.value.items) {
      items.set(item.ids.payoutItemId, item);
      for (const reference of item.references) missing.delete(reference);
    }
    if (missing.size === 0 || items.size === before || page >= (reply.value.pages ?? Infinity))
      return { kind: 'ok', value: { ...reply.value, items: [...items.values()] } };
  }
}

function ofBatch({ id, status, items }: PayoutBatch, { isShared }: Members, isAdopted: boolean): ResultFor {
  return (reference) => {
    const [item, ...others] = isShared
      ? items.filter(({ references }) => references.includes(reference))
      : items;
    if (others.length > 0)
      return {
        kind: 'unexplained',
        detail: `Batch ${id} has ${others.length + 1} items where this payment has one.`,
      };
    if (item)
      return { kind: 'movement', movement: { ...item, ids: { ...item.ids, payoutBatchId: id } }, isAdopted };
    if (status === 'DENIED' || status === 'CANCELED')
      return { kind: 'unexplained', detail: `Batch ${id} is ${status}, and shows no item for this payment.` };
    // It stays in doubt and is escalated in time: a batch's pages may only be incomplete.
    return isAdopted
      ? { kind: 'unknown', detail: `Batch ${id} has our batch id, and shows no item for this payment yet.` }
      : { kind: 'accepted', ids: { payoutBatchId: id } };
  };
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

  async send(paypal, { request, notAfter }, members): Promise<CallResult | ResultFor> {
    const sent = await paypal.sendPayout(request, notAfter);
    if (sent.kind === 'ok') {
      const read = await readBatch(paypal, sent.value.id, members);
      return read.kind === 'ok'
        ? ofBatch(read.value, members, false)
        : { kind: 'accepted', ids: { payoutBatchId: sent.value.id } };
    }
    if (sent.kind !== 'refused') return sent;
    if (sent.code !== 'SENDER_BATCH_ID_USED') return { ...sent, items: members.references.length };
    if (sent.existingBatchId === undefined)
      return { kind: 'unexplained', detail: `${sent.detail}. It did not say by which batch.` };
    const read = await readBatch(paypal, sent.existingBatchId, members);
    return read.kind === 'ok' ? ofBatch(read.value, members, true) : unread(sent, read);
  },

  async read(paypal, { payoutBatchId = '', payoutItemId }, members) {
    // An unclaimed item is followed for a month, long after the rest of its batch.
    if (members.isShared && members.references.length === 1 && payoutItemId !== undefined)
      return resultOf(await paypal.readPayoutItem(payoutItemId), ofMovement);
    const read = await readBatch(paypal, payoutBatchId, members);
    return read.kind === 'ok' ? ofBatch(read.value, members, false) : read;
  },
};
