import {
  TRANSACTION_STATES,
  type FindingKind,
  type OutcomeStatus,
  type Rail,
  type RecordSource,
  type Sighting,
} from '#contracts';
import { centsRoundedUp, formatAmount, type Cents } from '#money';

/** One payment as our own events tell it. Times are epoch milliseconds. */
export interface Registered {
  readonly id: string;
  /** Null while only its outcome has arrived. */
  readonly decision: 'denied' | 'held' | 'rejected' | 'expired' | 'approved' | null;
  readonly decidedAt: number;
  readonly amount: string;
  readonly currency: string;
  readonly rail: Rail | null;
  readonly account: string | null;
  readonly outcome: OutcomeStatus | null;
  readonly paidAt: number | null;
  /** PayPal's id for the payout, refund or capture, as PayPal gave it to the executor. */
  readonly transferId: string | null;
  readonly itemId: string | null;
  readonly isResolved: boolean;
  readonly isEscalated: boolean;
}

export interface Seen extends Omit<Sighting, 'at' | 'paymentId' | 'relatedId'> {
  readonly source: RecordSource;
  readonly at: number;
  readonly paymentId: string | null;
  readonly relatedId: string | null;
}

/** All that the sources say of one movement of money. */
export interface Transfer extends Omit<Seen, 'source' | 'amount'> {
  /** Negative for money out. */
  readonly cents: Cents;
  /** Whether search or a statement shows it, and not a webhook alone. */
  readonly isInBooks: boolean;
}

export interface Suspicion {
  readonly kind: FindingKind;
  readonly subject: string;
  /** Tells apart findings of one kind on one subject. */
  readonly variant?: string;
  readonly paymentId?: string | undefined;
  readonly reference?: string | undefined;
  readonly at: number;
  readonly amount: string;
  readonly currency: string;
  readonly message: string;
}

export const sizeOf = ({ cents, currency }: Transfer): string =>
  formatAmount(cents < 0n ? -cents : cents, currency);

const rank = ({ state }: Pick<Seen, 'state'>): number => TRANSACTION_STATES.indexOf(state);

function joined(known: Transfer, seen: Transfer): Transfer {
  return {
    ...known,
    kind: known.kind === 'unknown' ? seen.kind : known.kind,
    state: rank(seen) > rank(known) ? seen.state : known.state,
    accounts: [...known.accounts, ...seen.accounts],
    paymentId: known.paymentId ?? seen.paymentId,
    relatedId: known.relatedId ?? seen.relatedId,
    isInBooks: known.isInBooks || seen.isInBooks,
  };
}

export const isEmail = (account: string): boolean => account.includes('@');

const keyOf = ({ transactionId, amount, currency }: Seen): string =>
  `${transactionId} ${centsRoundedUp(amount)} ${currency}`;

/**
 * A file is its uploader's word. Of a payment that PayPal itself has shown, it cannot say that it failed, or give it
 * a reference or a second payee: any of these could make a finding disappear.
 */
function withFilesSubordinate(sightings: readonly Seen[]): Seen[] {
  const shown = new Map<string, string[]>();
  for (const seen of sightings)
    if (seen.source !== 'statement' && ['payment', 'unknown'].includes(seen.kind))
      shown.set(keyOf(seen), [...(shown.get(keyOf(seen)) ?? []), ...seen.accounts]);
  return sightings.map((seen) => {
    const accounts = seen.source === 'statement' ? shown.get(keyOf(seen)) : undefined;
    if (!accounts) return seen;
    return {
      ...seen,
      state: seen.state === 'failed' ? 'pending' : seen.state,
      paymentId: null,
      accounts: seen.accounts.filter((name) => !accounts.some((own) => isEmail(own) === isEmail(name))),
    };
  });
}

const PRECEDENCE: readonly RecordSource[] = ['search', 'statement', 'webhook'];

/**
 * Counts nothing twice: sightings of one id, amount and currency are one transfer, whose state never moves backwards.
 * PayPal reuses a payment's id for holds and memos of the same amount, so those are never joined with a payment.
 */
export function transfersIn(sightings: readonly Seen[]): Transfer[] {
  const transfers = new Map<string, Transfer>();
  const isPayment = (seen: Seen): number => Number(seen.kind === 'payment');
  const ordered = withFilesSubordinate(sightings).sort(
    (a, b) =>
      isPayment(b) - isPayment(a) ||
      PRECEDENCE.indexOf(a.source) - PRECEDENCE.indexOf(b.source) ||
      a.at - b.at,
  );
  for (const sighting of ordered) {
    const { source, amount, ...rest } = sighting;
    const seen = { ...rest, cents: centsRoundedUp(amount), isInBooks: source !== 'webhook' };
    const key = keyOf(sighting);
    const known = transfers.get(key);
    if (!known) transfers.set(key, seen);
    else if (known.kind !== 'payment' || ['payment', 'unknown'].includes(seen.kind))
      transfers.set(key, joined(known, seen));
  }
  return [...transfers.values()];
}
