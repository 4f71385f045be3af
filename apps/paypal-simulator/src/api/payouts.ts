import type { FastifyInstance } from 'fastify';
import { z } from 'zod';
import { AMOUNT_SYNTAX, amountIssue, decimal, feeOn, hundredths, roundedUp } from '../books/amounts.js';
import { DAY_MS, isOwnAccount, type Books, type NewTransfer } from '../books/books.js';
import { newId, SIMULATED_ACCOUNT, type Batch, type Transfer } from '../books/records.js';
import type { Context } from '../context.js';
import { changing, reading, withResultFault, type Answer, type IdRequest } from './calls.js';
import { parse, receiverRefused, refusal, serverError } from './errors.js';
import { payoutLimits } from './payout-limits.js';
import { batchHeaderView, link, newBatchHeaderView, payoutItemView } from './views.js';

const BATCH_ID_RETENTION_MS = 30 * DAY_MS;

const Item = z.object({
  recipient_type: z.enum(['EMAIL', 'PAYPAL_ID', 'PHONE']).optional(),
  receiver: z.string().min(1).max(127),
  amount: z.object({ value: z.string().regex(AMOUNT_SYNTAX), currency: z.string().length(3) }),
  sender_item_id: z.string().max(63).optional(),
  note: z.string().max(4_000).optional(),
});
type Item = z.infer<typeof Item>;

const NewBatch = z.object({
  sender_batch_header: z.object({ sender_batch_id: z.string().max(256).optional() }),
  items: z.array(Item).min(1).max(15_000),
});

function payoutFee({ settings }: Books, { value, currency }: Item['amount']): string {
  const { payoutFlatFee, feeBasisPoints } = settings;
  return payoutFlatFee ? roundedUp(payoutFlatFee, currency) : feeOn(value, currency, feeBasisPoints);
}

export function payoutDraft(books: Books, { receiver, amount, sender_item_id, note }: Item): NewTransfer {
  const { payoutDelaySeconds } = books.settings;
  const status = /^unregistered/i.test(receiver) ? 'UNCLAIMED' : 'SUCCESS';
  return {
    kind: 'payout',
    code: 'T0001',
    amount: decimal(hundredths(amount.value), amount.currency),
    currency: amount.currency,
    fee: payoutFee(books, amount),
    payer: SIMULATED_ACCOUNT.email,
    receiver,
    reference: sender_item_id,
    note,
    payoutItemId: newId(13),
    ...(payoutDelaySeconds > 0
      ? { status: 'PENDING', due: { at: books.now() + payoutDelaySeconds * 1000, status } }
      : { status }),
  };
}

export function batchUsing(books: Books, senderBatchId: string | undefined): string | undefined {
  return senderBatchId && books.recall(`batch:${senderBatchId}`, BATCH_ID_RETENTION_MS);
}

export function openBatch(books: Books, drafts: readonly NewTransfer[], senderBatchId?: string): Batch {
  const items = drafts.map((draft) => ({ ...draft, id: newId(17) }));
  const transferIds = items.map(({ id }) => id);
  const batch = books.journal.put('batches', {
    id: newId(13),
    senderBatchId,
    transferIds,
    createdAt: books.now(),
  });
  if (senderBatchId) books.remember(`batch:${senderBatchId}`, batch.id);
  for (const item of items) books.open({ ...item, rowId: item.id, parentId: batch.id });
  return batch;
}

function checkItems(books: Books, items: readonly Item[]): void {
  const currency = items[0]?.amount.currency ?? '';
  let cost = 0n;
  for (const [index, { amount, receiver }] of items.entries()) {
    const issue = amount.currency === currency ? amountIssue(amount.value, currency) : 'MULTI_CURRENCY_BATCH';
    if (issue) {
      const details = [
        { field: `items[${index}].amount`, location: 'body', issue: `Invalid amount (${issue})` },
      ];
      throw refusal(400, 'VALIDATION_ERROR', 'Invalid request - see details.', details);
    }
    if (/^refused/i.test(receiver)) throw receiverRefused(index);
    if (/^blocked/i.test(receiver)) throw receiverRefused();
    if (isOwnAccount(receiver)) throw refusal(422, 'SELF_PAY_NOT_ALLOWED', 'An account cannot pay itself.');
    cost += hundredths(amount.value) + hundredths(payoutFee(books, amount));
  }
  if (cost > books.balance(currency))
    throw refusal(422, 'INSUFFICIENT_FUNDS', 'The balance does not cover this payout.');
}

function draftsOf(context: Context, items: readonly Item[]): NewTransfer[] {
  const { books, faults } = context;
  const drafts = items.map((item) => payoutDraft(books, item));
  const denying = faults.take('batch', 'payout');
  if (!denying) return drafts.map((draft) => withResultFault(context, 'payout', draft));
  const due = { at: books.now() + denying.delayMs, status: 'FAILED' };
  return drafts.map((draft) => ({
    ...draft,
    status: 'PENDING',
    due,
    denial: books.settings.deniedBatchItems,
  }));
}

/** `PayPal-Request-Id` is ignored here, as it is at PayPal: only `sender_batch_id` stops a second batch. */
function createBatch(context: Context, { body }: IdRequest): Answer {
  const { books } = context;
  if (!books.settings.payoutsAuthorized)
    throw refusal(403, 'AUTHORIZATION_ERROR', 'This account is not authorized to use Payouts.');
  const { sender_batch_header, items } = parse(NewBatch, body, 'VALIDATION_ERROR');
  const senderBatchId = sender_batch_header.sender_batch_id;
  const earlier = batchUsing(books, senderBatchId);
  if (earlier) {
    throw refusal(400, 'USER_BUSINESS_ERROR', 'User business error.', [
      {
        field: 'SENDER_BATCH_ID',
        location: 'body',
        issue: 'A batch with this sender_batch_id exists already',
        link: [link(context, 'self', `/v1/payments/payouts/${earlier}`)],
      },
    ]);
  }
  checkItems(books, items);
  const batch = openBatch(books, draftsOf(context, items), senderBatchId);
  const header = { batch_header: newBatchHeaderView(batch, 'PENDING') };
  context.webhooks.publish('PAYMENT.PAYOUTSBATCH.PROCESSING', 'payouts', batch.id, () => header);
  return {
    status: 201,
    body: { ...header, links: [link(context, 'self', `/v1/payments/payouts/${batch.id}`)] },
  };
}

const unknownId = (): Error => refusal(404, 'INVALID_RESOURCE_ID', 'No payout has this id.');

const Paging = z.object({
  page: z.coerce.number().int().min(1).default(1),
  page_size: z.coerce.number().int().min(1).max(1_000).default(1_000),
  total_required: z.stringbool().default(false),
});

/** A batch that is not denied is a SUCCESS once it has been processed, whatever became of its items. */
function batchStatus(items: readonly Transfer[]): string {
  const isOpen = items.some((item) => item.status === 'PENDING');
  if (items[0]?.denial) return isOpen ? 'PENDING' : 'DENIED';
  return isOpen ? 'PROCESSING' : 'SUCCESS';
}

function readBatch(context: Context, id: string, query: unknown): object {
  const { page, page_size: asked, total_required: isCounted } = parse(Paging, query, 'VALIDATION_ERROR');
  const size = Math.min(asked, context.books.settings.payoutPageSize);
  const batch = context.books.journal.table('batches').get(id);
  if (!batch) throw unknownId();
  const all = batch.transferIds.flatMap((transferId) => context.books.transfer(transferId) ?? []);
  const items = all.filter(({ denial }) => denial !== 'unlisted');
  return {
    batch_header: batchHeaderView(context, batch, batchStatus(all)),
    items: items.slice((page - 1) * size, page * size).map((item) => payoutItemView(context, item)),
    ...(isCounted && { total_items: items.length, total_pages: Math.ceil(items.length / size) }),
  };
}

export function payoutRoutes(app: FastifyInstance, context: Context): void {
  const itemOf = (id: string): Transfer => {
    const item = context.books.transfer(id);
    if (item?.payoutItemId !== id || item.denial === 'unlisted') throw unknownId();
    return item;
  };
  app.post<{ Params: { id: string } }>(
    '/v1/payments/payouts',
    payoutLimits(context.books),
    changing(context, 'payout', (request) => createBatch(context, request)),
  );
  app.get(
    '/v1/payments/payouts/:id',
    reading(context, (id, query) => readBatch(context, id, query)),
  );
  app.get(
    '/v1/payments/payouts-item/:id',
    reading(context, (id) => payoutItemView(context, itemOf(id))),
  );
  app.post('/v1/payments/payouts-item/:id/cancel', (request: IdRequest) => {
    context.tokens.requireSpender(request);
    if (context.faults.take('cancel')) throw serverError();
    const item = itemOf(request.params.id);
    if (item.status !== 'UNCLAIMED')
      throw refusal(400, 'ITEM_INCORRECT_STATUS', 'Only an unclaimed item can be cancelled.');
    return payoutItemView(context, context.books.setStatus(item, 'RETURNED'));
  });
}
