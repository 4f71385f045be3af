import type { PaidOut, Statement } from '#contracts';
import { counted, money } from './figures.js';

const NOUNS: Readonly<Record<PaidOut['parts'][number]['kind'], string>> = {
  payment: 'payment',
  withdrawal: 'withdrawal',
  unknown: 'unknown debit',
  reversal: 'reversal',
  funding: 'returned deposit',
  fee: 'fee',
};

function inCurrency({ currency, amount, parts }: PaidOut): string {
  const each = parts.map(
    (part) => `${money(part.amount, currency)} in ${counted(part.count, NOUNS[part.kind])}`,
  );
  return parts.length === 1 ? each.join('') : `${money(amount, currency)} (${each.join(', ')})`;
}

/** All that left the account in a statement. */
export function paidOutIn({ paidOut, payments }: Pick<Statement, 'paidOut' | 'payments'>): string {
  if (paidOut) return paidOut.map(inCurrency).join('; ') || 'Nothing';
  const known = payments.map(({ currency, ...sum }) =>
    inCurrency({ currency, amount: sum.amount, parts: [{ kind: 'payment', ...sum }] }),
  );
  return `${known.join('; ') || 'No payment'}; its other debits are no longer known`;
}
