import type { Sql } from '#eventing';
import { readDecidedPayments, type DecidedPayment } from '../payments/payment-view.js';
import type { DecisionRequest } from './request.js';

/** The payments that have the idempotency keys of a batch, by the keys' hashes. */
export async function readPriorPayments(
  sql: Sql,
  requests: readonly DecisionRequest[],
): Promise<Map<string, DecidedPayment>> {
  const keys = requests.flatMap(({ idempotency }) => idempotency?.keyHash ?? []);
  const payments = await readDecidedPayments(sql, 'idempotency_key', keys);
  return new Map(payments.map((payment) => [payment.row.idempotency_key, payment]));
}
