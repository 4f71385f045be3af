import { centsRoundedUp } from '#money';
import {
  mergePayouts,
  payoutRequest,
  type Movement,
  type PayoutBatch,
  type PayPalClient,
  type Reply,
} from '#paypal-client';
import {
  ofMovement,
  resultOf,
  unread,
  type Answer,
  type CallResult,
  type FoundBatch,
} from './call-result.js';
import { lowBalanceIn, NO_ACCOUNT, type Members, type PaymentRail } from './rail.js';

/** On the other rails a 403 can be about one capture or payee, so that an agent could provoke it. */
const BARRED =
  /^(AUTHORIZATION_ERROR|NOT_AUTHORIZED|PAYOUT_NOT_AVAILABLE|NEGATIVE_BALANCE|RATE_LIMIT_VALIDATION_FAILURES|ACCOUNT_(LOCKED|RESTRICTED)|SENDER_(?!BATCH|ITEM)\w+)$/;

/** Reads pages until one adds nothing. It relies neither on the page size asked for nor on a count of pages. */
async function readBatch(paypal: PayPalClient, id: string): Promise<Reply<PayoutBatch>> {
  const items = new Map<string | undefined, Movement>();
  for (let page = 1; ; page++) {
    const reply = await paypal.readPayoutBatch(id, page);
    if (reply.kind !== 'ok') return reply;
    const before = items.size;
    for (const item of reply.value.items) items.set(item.ids.payoutItemId, item);
    const batch = { ...reply.value, items: [...items.values()] };
    if (items.size === before || page >= (batch.pages ?? Infinity) || isWhole(batch))
      return { kind: 'ok', value: batch };
  }
}

const isDenied = ({ status }: PayoutBatch): boolean => status === 'DENIED' || status === 'CANCELED';

/** Whether these are all its items, each with its reference, so that a payment which is not among them was not in it. */
function isWhole({ items, total, itemCount, status }: PayoutBatch): boolean {
  if (items.length === 0 || items.some(({ references }) => references.length === 0)) return false;
  if (itemCount !== undefined && itemCount !== items.length) return false;
  if (!total) return status === 'SUCCESS' && itemCount !== undefined;
  const sum = items.reduce((cents, { money }) => cents + centsRoundedUp(money?.amount ?? '0'), 0n);
  return sum === centsRoundedUp(total.amount);
}

/** PayPal processes nothing in a batch that it denies, whether or not it marks the items. */
function ofItem(batch: PayoutBatch, item: Movement, isAdopted: boolean): CallResult {
  const isUnmarked = batch.status === 'DENIED' && item.status.startsWith('PENDING');
  const denial = isUnmarked && ({ state: 'failed', status: 'part of a DENIED batch' } as const);
  return {
    kind: 'movement',
    movement: { ...item, ...denial, ids: { ...item.ids, payoutBatchId: batch.id } },
    isAdopted,
  };
}

/** `isAdopted` marks a batch that PayPal pointed to, which may hold any of the requests made under its id. */
function found(batch: PayoutBatch, { references, isShared }: Members, isAdopted: boolean): FoundBatch {
  const { id, status, items } = batch;
  const byReference = new Map<string | undefined, Movement[]>();
  for (const item of items) {
    const reference = isShared ? item.references[0] : references[0];
    byReference.set(reference, [...(byReference.get(reference) ?? []), item]);
  }
  const [members, lacksNone] = [new Set(references), isWhole(batch) || status === 'DENIED'];
  return {
    kind: 'batch',
    id,
    references: items.flatMap((item) => item.references),
    isKnown: !isAdopted || items.length > 0 || isDenied(batch),
    resultFor(reference): CallResult {
      const [item, ...others] = byReference.get(reference) ?? [];
      const isOurs = !isAdopted && members.has(reference);
      if (others.length > 0)
        return {
          kind: 'unexplained',
          detail: `Batch ${id} has ${others.length + 1} items where this payment has one.`,
        };
      if (item) return ofItem(batch, item, !isOurs);
      if (!isOurs && lacksNone)
        return { kind: 'absent', detail: `PayPal's batch ${id} has the batch id, and not this payment.` };
      if (status === 'DENIED')
        return { kind: 'denied', ids: { payoutBatchId: id }, detail: `PayPal denied batch ${id}.` };
      if (isDenied(batch) || (isOurs && lacksNone))
        return {
          kind: 'unexplained',
          detail: `Batch ${id} is ${status}, and shows no item for this payment.`,
        };
      // It stays in doubt and is escalated in time: a batch's pages may only be incomplete.
      return isOurs
        ? { kind: 'accepted', ids: { payoutBatchId: id } }
        : {
            kind: 'unknown',
            detail: `Batch ${id} has our batch id, and shows no item for this payment yet.`,
          };
    },
  };
}

export const payout: PaymentRail = {
  firstOperation: 'payout',
  resourceIdField: 'payoutBatchId',
  transferIdField: 'transactionId',
  feeField: 'fee',
  paysAccount: true,
  needsPayer: false,
  merge: mergePayouts,

  troubleIn: (code, namesItem) =>
    lowBalanceIn(code) ?? (!namesItem && BARRED.test(code) ? 'rail' : undefined),

  request: ({ payment, terms: { account } }) =>
    account === undefined ? NO_ACCOUNT : payoutRequest(payment, account),

  async send(paypal, { request, notAfter }, members): Promise<Answer> {
    const sent = await paypal.sendPayout(request, notAfter);
    if (sent.kind === 'ok') {
      const read = await readBatch(paypal, sent.value.id);
      return found(read.kind === 'ok' ? read.value : { id: sent.value.id, items: [] }, members, false);
    }
    if (sent.kind !== 'refused') return sent;
    const { references, isMixed } = members;
    if (sent.code !== 'SENDER_BATCH_ID_USED') {
      const named = sent.namedItems?.flatMap((index) => references[index] ?? []);
      return { ...sent, items: references.length, isMixed, named };
    }
    if (sent.existingBatchId === undefined) {
      const result = {
        kind: 'unexplained',
        detail: `${sent.detail}. It did not say by which batch.`,
      } as const;
      return { kind: 'batch', id: undefined, references: [], isKnown: false, resultFor: () => result };
    }
    const read = await readBatch(paypal, sent.existingBatchId);
    return read.kind === 'ok' ? found(read.value, members, true) : unread(sent, read);
  },

  async read(paypal, { payoutBatchId = '', payoutItemId }, members) {
    // An unclaimed item is followed for a month, long after the rest of its batch. Only the batch shows a denial.
    if (members.references.length === 1 && payoutItemId !== undefined) {
      const read = await paypal.readPayoutItem(payoutItemId);
      if (read.kind === 'ok' && !read.value.status.startsWith('PENDING')) return resultOf(read, ofMovement);
    }
    const read = await readBatch(paypal, payoutBatchId);
    return read.kind === 'ok' ? found(read.value, members, false) : read;
  },
};
