import type { Payment } from '#contracts';
import type { Sql } from '#eventing';
import { otherAddressIn } from '#spending';
import { readDocuments } from '../documents/document-rows.js';
import type { DecidedPayment } from './payment-view.js';

// No event holds the PayPal address that a document names, so that it goes when the document is erased.

/** By payment, for those that were held because of it. */
export async function readOtherAddresses(
  sql: Sql,
  payments: readonly DecidedPayment[],
): Promise<Map<string, string | undefined>> {
  const held = payments.flatMap(({ decision: { event } }) =>
    event.type === 'payment.held' && event.data.concerns?.some(({ reason }) => reason === 'other_account')
      ? event.data
      : [],
  );
  const stored = await readDocuments(
    sql,
    held.flatMap(({ documents = [] }) => documents.map(({ id }) => id)),
    0,
  );
  return new Map(
    held.map(({ paymentId, documents = [], instruction }) => [
      paymentId,
      otherAddressIn(
        documents.flatMap(({ id }) => stored.get(id) ?? []),
        instruction,
      ),
    ]),
  );
}

export function naming(payment: Payment, address: string | undefined): Payment {
  if (address === undefined) return payment;
  const concerns = payment.concerns?.map((concern) =>
    concern.reason === 'other_account'
      ? { ...concern, message: `${concern.message} The address that it names is ${JSON.stringify(address)}.` }
      : concern,
  );
  return { ...payment, concerns };
}
