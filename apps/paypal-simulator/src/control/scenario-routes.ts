import type { FastifyInstance } from 'fastify';
import { z } from 'zod';
import { Approval } from '../api/approval-page.js';
import type { IdRequest } from '../api/calls.js';
import { notFound, parse, refusal } from '../api/errors.js';
import { approveOrder, captureDraft, OTHER_PAYER } from '../api/orders.js';
import { batchUsing, openBatch, payoutDraft } from '../api/payouts.js';
import { openRefund, refundDraft } from '../api/refunds.js';
import { Time } from '../api/reporting.js';
import { money, refundView, timeOf } from '../api/views.js';
import { AMOUNT_SYNTAX, amountIssue, decimal, hundredths } from '../books/amounts.js';
import { isOwnAccount, type Books } from '../books/books.js';
import { newId, SIMULATED_ACCOUNT, standingOf, STANDINGS, type Transfer } from '../books/records.js';
import type { Context } from '../context.js';

const Amount = z.string().regex(AMOUNT_SYNTAX, 'must be a decimal string such as "6.40"');
const Text = z.string().min(1).max(127);
const Code = z.string().regex(/^T\d{4}$/);
const labels = { reference: Text.optional(), invoice: Text.optional(), at: Time.optional() };
const payment = {
  amount: Amount,
  currency: z.string().length(3),
  webhook: z.boolean().default(false),
  ...labels,
};

const OutsidePayment = z.strictObject({ ...payment, receiver: Text, code: Code.default('T0000') });
const IncomingCapture = z.strictObject({ ...payment, payer: Text.default(OTHER_PAYER) });
const Settlement = z.strictObject({ status: z.string().optional() });
const Refund = z.strictObject({
  amount: Amount.optional(),
  webhook: z.boolean().default(true),
  reference: Text.optional(),
});
const Rows = z.strictObject({
  ...labels,
  code: Code,
  amount: Amount,
  currency: z.string().length(3),
  fee: Amount.default('0'),
  status: z.string().length(1).default('S'),
  counterparty: Text.optional(),
  transactionId: Text.optional(),
  relatedId: Text.optional(),
  completedAt: Time.optional(),
  count: z.int().min(1).max(50_000).default(1),
});

const RowSettlement = z.strictObject({ status: z.enum(['S', 'D']).default('S'), at: Time.optional() });

const conflict = (message: string): Error => refusal(409, 'SIMULATOR_CONFLICT', message);

function checkedAmount(amount: string, currency: string): string {
  const issue = amountIssue(amount, currency);
  if (issue) throw refusal(400, 'INVALID_REQUEST', `PayPal would refuse this amount: ${issue}.`);
  return decimal(hundredths(amount), currency);
}

function summary(transfer: Transfer): object {
  const { id, amount, fee, currency, receiver, kind, status, reference, payer, rowId } = transfer;
  return { id, amount, fee, currency, receiver, kind, status, reference, payer, searchId: rowId };
}

/** With a webhook it is a payout made with the spending app's credentials; without, a payment on the website. */
function payOutside(books: Books, request: z.infer<typeof OutsidePayment>): Transfer | undefined {
  const { currency, receiver, reference, invoice, code, at: createdAt } = request;
  const amount = checkedAmount(request.amount, currency);
  if (request.webhook) {
    const draft = payoutDraft(books, {
      receiver,
      amount: { value: amount, currency },
      sender_item_id: reference,
    });
    const senderBatchId = batchUsing(books, reference) ? undefined : reference;
    const batch = openBatch(
      books,
      [{ ...draft, status: 'SUCCESS', due: undefined, createdAt }],
      senderBatchId,
    );
    return books.transfer(batch.transferIds[0] ?? '');
  }
  const terms = { amount, currency, fee: '0', payer: SIMULATED_ACCOUNT.email, receiver, reference, invoice };
  return books.open({ kind: 'outside', code, status: 'COMPLETED', isSilent: true, createdAt, ...terms });
}

function receiveCapture(books: Books, request: z.infer<typeof IncomingCapture>): Transfer {
  const { currency, payer, reference, invoice, at: createdAt = books.now() } = request;
  const terms = {
    amount: checkedAmount(request.amount, currency),
    currency,
    payer,
    reference,
    invoice,
    createdAt,
  };
  const receiver = SIMULATED_ACCOUNT.email;
  const order = {
    ...terms,
    id: newId(17),
    status: 'COMPLETED',
    receiver,
    referenceId: 'default',
    expiresAt: createdAt,
  } as const;
  const capture = books.open({ ...captureDraft(books, order, payer), createdAt, isSilent: !request.webhook });
  books.journal.put('orders', { ...order, captureId: capture.id });
  return capture;
}

function settle(books: Books, transfer: Transfer, wanted: string | undefined): Transfer {
  const { kind } = transfer;
  const status = wanted ?? (kind === 'payout' ? 'SUCCESS' : 'COMPLETED');
  if (transfer.denial) throw conflict('Its batch is denied.');
  if (standingOf(transfer) !== 'pending') throw conflict(`It is ${transfer.status}, not pending.`);
  if (!standingOf({ kind, status }))
    throw conflict(`The status must be one of ${Object.keys(STANDINGS[kind]).join(', ')}.`);
  return books.setStatus(transfer, status);
}

function refund(
  books: Books,
  transfer: Transfer,
  { amount, webhook, reference }: z.infer<typeof Refund>,
): Transfer {
  if (transfer.kind === 'capture') {
    const part = amount === undefined ? undefined : { value: amount, currency_code: transfer.currency };
    const draft = refundDraft(books, transfer, { amount: part, custom_id: reference });
    // A refund that a merchant gives us names our side's id, and never reaches our app.
    const isOurs = isOwnAccount(transfer.receiver);
    const made = openRefund(books, { ...draft, isSilent: !webhook || !isOurs });
    const row = books.journal.table('rows').get(made.id);
    if (row) books.putRow({ ...row, relatedId: transfer.rowId });
    return made;
  }
  if (transfer.kind === 'payout') return books.setStatus({ ...transfer, isSilent: !webhook }, 'REFUNDED');
  books.postReturn(transfer, 'T1107');
  return transfer;
}

function reverse(context: Context, transfer: Transfer): Transfer {
  if (transfer.kind === 'payout') return context.books.setStatus(transfer, 'REVERSED');
  context.books.postReturn(transfer, 'T1106');
  if (transfer.kind === 'capture') {
    const reversal = { ...transfer, id: newId(17), parentId: transfer.id, status: 'COMPLETED' };
    context.webhooks.publish('PAYMENT.CAPTURE.REVERSED', 'refund', transfer.id, () =>
      refundView(context, reversal),
    );
  }
  return transfer;
}

function dispute({ books, webhooks }: Context, transfer: Transfer): object {
  const { id, rowId, invoice, reference } = transfer;
  const resource = {
    dispute_id: `PP-D-${newId(8)}`,
    create_time: timeOf(books.now()),
    status: 'OPEN',
    reason: 'MERCHANDISE_OR_SERVICE_NOT_RECEIVED',
    dispute_amount: money(transfer.amount, transfer.currency),
    disputed_transactions: [
      { seller_transaction_id: id, buyer_transaction_id: rowId, invoice_number: invoice, custom: reference },
    ],
  };
  webhooks.publish('CUSTOMER.DISPUTE.CREATED', 'dispute', id, () => resource);
  return resource;
}

function addRows(books: Books, { count, at = books.now(), ...fields }: z.infer<typeof Rows>): string[] {
  return Array.from({ length: count }, () => {
    const id = newId(17);
    const updatedAt = fields.completedAt ?? at;
    return books.putRow({ id, transactionId: id, ...fields, createdAt: at, updatedAt }).transactionId;
  });
}

function settleRow(
  books: Books,
  id: string,
  { status, at = books.now() }: z.infer<typeof RowSettlement>,
): object {
  const row = [...books.journal.table('rows').values()].find(
    (each) => each.transactionId === id && each.status === 'P',
  );
  if (!row || books.transfer(row.id)) throw conflict('No pending row that /_sim/rows added has this id.');
  books.putRow({ ...row, status, updatedAt: at });
  return { id, status };
}

/** What payers, payees, colleagues and PayPal itself do to the account. */
export function scenarioRoutes(app: FastifyInstance, context: Context): void {
  const { books } = context;
  const named = ({ params }: IdRequest): Transfer => {
    const transfer = books.transfer(params.id);
    if (!transfer) throw notFound();
    return transfer;
  };
  const moved = (request: IdRequest): Transfer => {
    const transfer = named(request);
    if (standingOf(transfer) !== 'moved')
      throw conflict(`It is ${transfer.status}, so there is nothing to undo.`);
    return transfer;
  };
  app.get<{ Querystring: { all?: string } }>('/_sim/transfers', ({ query }) =>
    [...books.journal.table('transfers').values()]
      .filter(
        ({ movedAt, receiver }) => query.all === 'true' || (movedAt !== undefined && !isOwnAccount(receiver)),
      )
      .map(summary),
  );
  app.post('/_sim/transfers', ({ body }, reply) => {
    const transfer = payOutside(books, parse(OutsidePayment, body));
    return reply.code(201).send(transfer && summary(transfer));
  });
  app.post('/_sim/captures', ({ body }, reply) =>
    reply.code(201).send(summary(receiveCapture(books, parse(IncomingCapture, body)))),
  );
  app.post('/_sim/rows', ({ body }, reply) =>
    reply.code(201).send({ ids: addRows(books, parse(Rows, body)) }),
  );
  app.post('/_sim/rows/:id/settle', ({ params, body }: IdRequest) =>
    settleRow(books, params.id, parse(RowSettlement, body)),
  );
  app.post('/_sim/transfers/:id/settle', (request: IdRequest) =>
    summary(settle(books, named(request), parse(Settlement, request.body).status)),
  );
  app.post('/_sim/transfers/:id/refund', (request: IdRequest) =>
    summary(refund(books, moved(request), parse(Refund, request.body))),
  );
  app.post('/_sim/transfers/:id/reverse', (request: IdRequest) => summary(reverse(context, moved(request))));
  app.post('/_sim/transfers/:id/dispute', (request: IdRequest) => dispute(context, moved(request)));
  app.post('/_sim/orders/:id/approve', ({ params, body }: IdRequest) => {
    const { id, status, payer } = approveOrder(context, params.id, parse(Approval, body).as);
    return { id, status, payer };
  });
}
