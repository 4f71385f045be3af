import { DateTime, IANAZone } from 'luxon';
import type { AccountMapping } from '#contracts';
import { centsRoundedUp, type Cents } from '#money';
import { nameOfType } from '#statements';
import type { StoredMovement } from '../journal/journal-queries.js';
import { accountFor, isRefund, type Groups } from './accounts.js';

/** One amount between PayPal and one other account. A movement gives one for its gross amount, and one for its fee. */
export interface Booking {
  readonly time: DateTime;
  /** Money that leaves PayPal is negative. */
  readonly cents: Cents;
  readonly currency: string;
  readonly paypalAccount: string;
  readonly account: string;
  readonly isSuspense: boolean;
  /** Such as "Payment" or "Refund to customer". */
  readonly what: string;
  /** Each text is one line. */
  readonly counterparty: string;
  readonly invoice: string;
  readonly paypalId: string;
  readonly paymentId: string;
  readonly isPending: boolean;
  readonly documentIds: readonly string[];
}

const FEE = 'PayPal fee';
const KINDS: Readonly<Record<string, string>> = {
  fee: FEE,
  conversion: 'Currency conversion',
  withdrawal: 'Withdrawal',
  funding: 'Deposit',
};

const oneLine = (text: string | null): string => (text ?? '').replace(/[\s\p{C}]+/gu, ' ').trim();

function describe(movement: StoredMovement): string {
  const isDebit = movement.gross.startsWith('-');
  if (isRefund(movement) && isDebit) return 'Refund to customer';
  if (movement.kind === 'payment') return isDebit ? 'Payment' : 'Payment received';
  return KINDS[movement.kind] ?? (oneLine(nameOfType(movement.description ?? '')) || 'Other');
}

export function bookingsOf(
  movement: StoredMovement,
  mapping: AccountMapping,
  groups: Groups,
  timeZone: string,
): Booking[] {
  const { currency } = movement;
  const account = accountFor(movement, mapping, groups);
  const gross: Booking = {
    time: DateTime.fromMillis(movement.at, { zone: IANAZone.create(timeZone) }),
    cents: centsRoundedUp(movement.gross),
    currency,
    paypalAccount: mapping.paypalByCurrency?.[currency] ?? mapping.paypal,
    account: account ?? mapping.suspense,
    isSuspense: account === undefined,
    what: describe(movement),
    counterparty: oneLine(movement.counterparty),
    invoice: oneLine(movement.invoice),
    paypalId: oneLine(movement.paypalId),
    paymentId: movement.payment ?? '',
    isPending: movement.status === 'pending' || movement.status === 'unconfirmed',
    documentIds: movement.documentIds ?? [],
  };
  const fee = {
    cents: centsRoundedUp(movement.fee ?? '0'),
    account: mapping.fees,
    isSuspense: false,
    what: FEE,
  };
  return [gross, { ...gross, ...fee, documentIds: [] }].filter(({ cents }) => cents !== 0n);
}
