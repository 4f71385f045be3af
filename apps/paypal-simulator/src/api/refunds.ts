import type { FastifyInstance } from 'fastify';
import { z } from 'zod';
import { amountIssue, decimal, hundredths } from '../books/amounts.js';
import { DAY_MS, isOwnAccount, type Books, type NewTransfer } from '../books/books.js';
import { standingOf, type Transfer, type TransferKind } from '../books/records.js';
import type { Context } from '../context.js';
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
import { notFound, parse, refusal, unprocessable } from './errors.js';
import { Money, ShortText } from './orders.js';
import { captureView, refundView } from './views.js';

const KEY_RETENTION_MS = 45 * DAY_MS;
const REFUND_WINDOW_MS = 180 * DAY_MS;

const NewRefund = z.object({
  amount: Money.optional(),
  custom_id: ShortText,
  invoice_id: ShortText,
  note_to_payer: z.string().max(255).optional(),
});
type NewRefund = z.infer<typeof NewRefund>;

function transferOf(books: Books, kind: TransferKind, id: string): Transfer {
  const transfer = books.transfer(id);
  if (transfer?.kind !== kind) throw notFound();
  return transfer;
}

function refundIssue(
  books: Books,
  capture: Transfer,
  left: bigint,
  { amount, invoice_id }: NewRefund,
): string | undefined {
  if (standingOf(capture) !== 'moved')
    return capture.status === 'PENDING' ? 'PENDING_CAPTURE' : 'REFUND_NOT_ALLOWED';
  if (left <= 0n) return 'CAPTURE_FULLY_REFUNDED';
  if (books.now() - capture.createdAt > REFUND_WINDOW_MS) return 'REFUND_TIME_LIMIT_EXCEEDED';
  if (invoice_id && books.recall(invoiceKey('refunds', invoice_id))) return 'DUPLICATE_INVOICE_ID';
  if (!amount) return undefined;
  if (amount.currency_code !== capture.currency) return 'REFUND_CAPTURE_CURRENCY_MISMATCH';
  if (hundredths(amount.value) > left) return 'REFUND_AMOUNT_EXCEEDED';
  if (hundredths(amount.value) > books.balance(capture.currency)) return 'REFUND_FAILED_INSUFFICIENT_FUNDS';
  return amountIssue(amount.value, capture.currency);
}

/** Without an amount, all that is left is refunded. */
export function refundDraft(books: Books, capture: Transfer, request: NewRefund): NewTransfer {
  const { currency } = capture;
  const left = hundredths(capture.amount) - hundredths(capture.refunded ?? '0');
  const issue = refundIssue(books, capture, left, request);
  if (issue) throw unprocessable(issue);
  return {
    kind: 'refund',
    code: 'T1107',
    status: 'COMPLETED',
    parentId: capture.id,
    amount: decimal(request.amount ? hundredths(request.amount.value) : left, currency),
    currency,
    fee: decimal(0n, currency),
    payer: capture.receiver,
    receiver: capture.payer,
    reference: request.custom_id,
    invoice: request.invoice_id,
    note: request.note_to_payer,
  };
}

export function openRefund(books: Books, draft: NewTransfer): Transfer {
  books.countRefund(draft, 1n);
  const refund = books.open(draft);
  if (refund.invoice) books.remember(invoiceKey('refunds', refund.invoice), refund.id);
  return refund;
}

function refundCapture(context: Context, request: IdRequest): Answer {
  const { books } = context;
  const capture = transferOf(books, 'capture', request.params.id);
  const body = parse(NewRefund, request.body);
  if (!isOwnAccount(capture.receiver)) {
    throw refusal(403, 'NOT_AUTHORIZED', 'Only the payee can refund a capture.', [
      { issue: 'PERMISSION_DENIED' },
    ]);
  }
  const key = requestKey(request, 'refund');
  const earlier = books.transfer((key && books.recall(key, KEY_RETENTION_MS)) ?? '');
  const refund =
    earlier ?? openRefund(books, withResultFault(context, 'refund', refundDraft(books, capture, body)));
  if (key && !earlier) books.remember(key, refund.id);
  return { status: 201, body: asPreferred(request, refundView(context, refund)) };
}

export function refundRoutes(app: FastifyInstance, context: Context): void {
  const { books } = context;
  app.get(
    '/v2/payments/captures/:id',
    reading(context, (id) => captureView(context, transferOf(books, 'capture', id))),
  );
  app.get(
    '/v2/payments/refunds/:id',
    reading(context, (id) => refundView(context, transferOf(books, 'refund', id))),
  );
  app.post(
    '/v2/payments/captures/:id/refund',
    changing(context, 'refund', (request) => refundCapture(context, request)),
  );
}
