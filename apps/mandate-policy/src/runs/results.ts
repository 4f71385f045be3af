import type { Payment } from '#contracts';
import { count, money, type Row } from '#sheets';

const COLUMNS: Readonly<Record<string, (payment: Payment) => Row[number]>> = {
  line: ({ line = 0 }) => count(line),
  payee: ({ payee }) => payee ?? undefined,
  payeeName: ({ payeeName }) => payeeName,
  amount: ({ amount, currency }) => money(amount, currency),
  currency: ({ currency }) => currency,
  invoice: ({ invoice }) => invoice,
  captureId: ({ captureId }) => captureId,
  status: ({ status }) => status,
  rule: ({ rule }) => rule ?? undefined,
  reason: ({ reason }) => reason ?? undefined,
  detail: ({ status, message, statusDetail, review }) =>
    status === 'denied' ? message : (statusDetail ?? (status === 'rejected' ? review?.note : undefined)),
  fee: ({ fee }) => money(fee?.amount, fee?.currency),
  feeCurrency: ({ fee }) => fee?.currency,
  paymentId: ({ id }) => id,
  transactionId: ({ paypalIds }) => paypalIds.transactionId ?? paypalIds.refundId,
  retries: ({ retries }) => retries,
  retriedAs: ({ retriedAs }) => retriedAs,
  memo: ({ memo }) => memo,
  metadata: ({ metadata }) => metadata && JSON.stringify(metadata),
};

/** What became of each item, under a header. */
export async function* resultRows(items: AsyncIterable<Payment>): AsyncGenerator<Row> {
  yield Object.keys(COLUMNS);
  for await (const item of items) yield Object.values(COLUMNS).map((column) => column(item));
}
