import { columnsOf, type Sql } from '#eventing';
import { COUNTED_STATUSES } from '../budgets/payment-row.js';
import { readDecidedPayments, type DecidedPayment } from '../payments/payment-view.js';
import type { DecisionRequest } from './request.js';

const invoiceId = (stream: string, invoiceKey: string): string => `${stream} ${invoiceKey}`;

/** Earlier payments that bear on a batch: those with its idempotency keys, and those that hold its invoices. */
export class PriorPayments {
  private readonly byKey = new Map<string, DecidedPayment>();
  private readonly byInvoice = new Map<string, string>();

  static async read(sql: Sql, requests: readonly DecisionRequest[]): Promise<PriorPayments> {
    const priorPayments = new PriorPayments();
    const keys = requests.flatMap(({ idempotency }) => idempotency?.keyHash ?? []);
    for (const payment of await readDecidedPayments(sql, 'idempotency_key', keys)) {
      priorPayments.byKey.set(payment.row.idempotency_key, payment);
    }
    const invoiced = requests.filter(({ invoiceKey }) => invoiceKey !== undefined);
    if (invoiced.length === 0) return priorPayments;
    const holders = await sql.query<{ id: string; stream: string; invoice_key: string }>(
      `SELECT id, stream, invoice_key FROM unnest($1::text[], $2::text[]) AS wanted (stream, invoice_key)
       JOIN payments USING (stream, invoice_key) WHERE status IN ${COUNTED_STATUSES}`,
      columnsOf(
        invoiced,
        ({ stream }) => stream,
        ({ invoiceKey }) => invoiceKey,
      ),
    );
    for (const holder of holders)
      priorPayments.byInvoice.set(invoiceId(holder.stream, holder.invoice_key), holder.id);
    return priorPayments;
  }

  withSameKey({ idempotency }: DecisionRequest): DecidedPayment | undefined {
    return idempotency && this.byKey.get(idempotency.keyHash);
  }

  invoiceHolder({ stream, invoiceKey }: DecisionRequest): string | undefined {
    return invoiceKey === undefined ? undefined : this.byInvoice.get(invoiceId(stream, invoiceKey));
  }

  /** A decision is a prior payment for the rest of its own batch. */
  add(payment: DecidedPayment): void {
    const { id, stream, idempotency_key, invoice_key } = payment.row;
    this.byKey.set(idempotency_key, payment);
    if (invoice_key !== null) this.byInvoice.set(invoiceId(stream, invoice_key), id);
  }
}
