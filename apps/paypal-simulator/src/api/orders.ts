import type { FastifyInstance } from 'fastify';
import { z } from 'zod';
import { AMOUNT_SYNTAX, amountIssue, decimal, feeOn, hundredths } from '../books/amounts.js';
import { HOUR_MS, isOwnAccount, type Books, type NewTransfer } from '../books/books.js';
import { newId, SIMULATED_ACCOUNT, type Order } from '../books/records.js';
import type { Context } from '../context.js';
import { HttpUrl } from '../options.js';
import {
  asPreferred,
  changing,
  invoiceKey,
  reading,
  requestKey,
  withResultFault,
  type Answer,
  type IdRequest,
} from './calls.js';
import { notFound, parse, unprocessable } from './errors.js';
import { orderView } from './views.js';

const KEY_RETENTION_MS = 6 * HOUR_MS;
export const ORDER_STEP_MS = 3 * HOUR_MS;
export const OTHER_PAYER = 'another-payer@example.com';

export const Money = z.object({
  value: z.string().regex(AMOUNT_SYNTAX),
  currency_code: z.string().length(3),
});
export const ShortText = z.string().min(1).max(127).optional();

const NewOrder = z.object({
  intent: z.literal('CAPTURE', 'the simulator takes only CAPTURE'),
  purchase_units: z.tuple(
    [
      z.object({
        reference_id: z.string().min(1).max(256).default('default'),
        amount: Money,
        payee: z
          .object({ email_address: z.email().optional(), merchant_id: z.string().length(13).optional() })
          .optional(),
        description: ShortText,
        custom_id: ShortText,
        invoice_id: ShortText,
      }),
    ],
    'the simulator takes exactly one purchase unit',
  ),
  payment_source: z
    .object({
      paypal: z.object({
        vault_id: z.string().optional(),
        experience_context: z.object({ return_url: HttpUrl.optional() }).optional(),
      }),
    })
    .optional(),
});

/** An order that ran out of time before its capture is simply gone. */
export function liveOrder(books: Books, id: string): Order {
  const order = books.journal.table('orders').get(id);
  if (!order || (order.status !== 'COMPLETED' && order.expiresAt < books.now())) throw notFound();
  return order;
}

function refuseUsedInvoice(books: Books, receiver: string, invoice: string | undefined): void {
  if (invoice && books.recall(invoiceKey(receiver, invoice))) throw unprocessable('DUPLICATE_INVOICE_ID');
}

function createOrder(context: Context, request: IdRequest): Answer {
  const { books } = context;
  const {
    purchase_units: [unit],
    payment_source: source,
  } = parse(NewOrder, request.body);
  const key = requestKey(request, 'order');
  const earlier = books.journal.table('orders').get((key && books.recall(key, KEY_RETENTION_MS)) ?? '');
  // A repeated key answers with the first order even if the body has changed.
  if (earlier) return { status: 200, body: asPreferred(request, orderView(context, earlier)) };

  const { value, currency_code: currency } = unit.amount;
  const issue = source?.paypal.vault_id ? 'BILLING_AGREEMENT_NOT_FOUND' : amountIssue(value, currency);
  if (issue) throw unprocessable(issue);
  const receiver = unit.payee?.email_address ?? unit.payee?.merchant_id ?? SIMULATED_ACCOUNT.email;
  refuseUsedInvoice(books, receiver, unit.invoice_id);
  const order = books.journal.put('orders', {
    id: newId(17),
    status: source ? 'PAYER_ACTION_REQUIRED' : 'CREATED',
    amount: decimal(hundredths(value), currency),
    currency,
    receiver,
    referenceId: unit.reference_id,
    reference: unit.custom_id,
    invoice: unit.invoice_id,
    description: unit.description,
    returnUrl: source?.paypal.experience_context?.return_url,
    createdAt: books.now(),
    expiresAt: books.now() + ORDER_STEP_MS,
  });
  if (key) books.remember(key, order.id);
  return { status: source ? 200 : 201, body: asPreferred(request, orderView(context, order)) };
}

export function approveOrder(context: Context, id: string, as: 'self' | 'other'): Order {
  const { books } = context;
  const order = liveOrder(books, id);
  if (order.payer !== undefined) return order;
  if (as === 'self' && isOwnAccount(order.receiver)) throw unprocessable('CANNOT_PAY_SELF');
  const payer = as === 'self' ? SIMULATED_ACCOUNT.email : OTHER_PAYER;
  const approved = books.journal.put('orders', {
    ...order,
    status: 'APPROVED',
    payer,
    expiresAt: books.now() + ORDER_STEP_MS,
  });
  context.webhooks.publish('CHECKOUT.ORDER.APPROVED', 'checkout-order', id, () =>
    orderView(context, approved),
  );
  return approved;
}

export function captureDraft(books: Books, order: Order, payer: string): NewTransfer {
  const { id: parentId, amount, currency, receiver, reference, invoice } = order;
  const fee = feeOn(amount, currency, books.settings.feeBasisPoints);
  const buyersId = isOwnAccount(receiver) ? {} : { rowId: newId(17) };
  const terms = { parentId, amount, currency, fee, payer, receiver, reference, invoice };
  return { kind: 'capture', code: 'T0006', status: 'COMPLETED', ...terms, ...buyersId };
}

function captureOrder(context: Context, request: IdRequest): Answer {
  const { books } = context;
  const order = books.journal.table('orders').get(request.params.id);
  if (!order) throw notFound();
  const key = requestKey(request, `capture:${order.id}`);
  if (key && books.recall(key, KEY_RETENTION_MS))
    return { status: 200, body: asPreferred(request, orderView(context, order)) };
  if (order.status === 'COMPLETED') throw unprocessable('ORDER_ALREADY_CAPTURED');
  if (order.expiresAt < books.now()) throw unprocessable('ORDER_EXPIRED');
  if (order.payer === undefined) throw unprocessable('ORDER_NOT_APPROVED');
  refuseUsedInvoice(books, order.receiver, order.invoice);

  const capture = books.open(withResultFault(context, 'capture', captureDraft(books, order, order.payer)));
  // The order is COMPLETED even when its capture is pending or declined.
  const completed = books.journal.put('orders', { ...order, status: 'COMPLETED', captureId: capture.id });
  if (key) books.remember(key, order.id);
  if (order.invoice) books.remember(invoiceKey(order.receiver, order.invoice), capture.id);
  return { status: 201, body: asPreferred(request, orderView(context, completed)) };
}

export function orderRoutes(app: FastifyInstance, context: Context): void {
  app.post(
    '/v2/checkout/orders',
    changing(context, 'create_order', (request) => createOrder(context, request)),
  );
  app.get(
    '/v2/checkout/orders/:id',
    reading(context, (id) => orderView(context, liveOrder(context.books, id))),
  );
  app.post(
    '/v2/checkout/orders/:id/capture',
    changing(context, 'capture', (request) => captureOrder(context, request)),
  );
}
