import { centsRoundedUp } from '#money';
import type { SearchRow } from '#paypal-client';
import { kindOfCode, stateOfLetter } from '#statements';
import { paymentIdIn, type BookRow } from '../store/book-rows.js';

/** `transactionId` is not unique. */
export const searchKeyOf = ({ transactionId, code, money }: SearchRow): string =>
  [transactionId, code, centsRoundedUp(money.amount), money.currency].join(' ');

/** A row belongs to the period in which it began, whichever window lists it. */
export function toBookRow(row: SearchRow): BookRow {
  const { transactionId, code = '', money, relatedId } = row;
  return {
    searchKey: searchKeyOf(row),
    transactionId,
    kind: kindOfCode(code, money.amount.startsWith('-')),
    state: stateOfLetter(row.status ?? ''),
    at: row.initiatedAt,
    changedAt: row.updatedAt === row.initiatedAt ? undefined : row.updatedAt,
    ...money,
    fee: row.fee ?? { amount: '0', currency: money.currency },
    accounts: [row.counterpartyEmail, row.counterpartyId].filter((account) => account !== undefined),
    paymentId: paymentIdIn(row.invoiceId, row.customField),
    relatedId,
    name: row.counterpartyName,
    description: code,
  };
}
