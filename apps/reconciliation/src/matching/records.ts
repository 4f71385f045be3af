import {
  TRANSACTION_STATES,
  type FindingKind,
  type OutcomeStatus,
  type Rail,
  type RecordSource,
  type Observation,
} from '#contracts';
import { centsRoundedUp, formatAmount, type Cents } from '#money';

/** One payment as our own events tell it. Times are epoch milliseconds. */
export interface PaymentRecord {
  readonly id: string;
  /** Null while only its outcome has arrived. */
  readonly decision: 'denied' | 'held' | 'scheduled' | 'rejected' | 'expired' | 'approved' | null;
  /** Once it is approved, when the executor was told: for a scheduled payment that is its release. */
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
  /** Other ids that PayPal has given the same payout item: to the executor while it was pending, or in a webhook. */
  readonly otherIds?: readonly string[];
  readonly isResolved: boolean;
  readonly isEscalated: boolean;
}

export interface SourcedObservation extends Omit<Observation, 'at' | 'paymentId' | 'relatedId'> {
  readonly source: RecordSource;
  readonly at: number;
  readonly paymentId: string | null;
  readonly relatedId: string | null;
}

/** All that the sources say of one movement of money. */
export interface Transfer extends Omit<SourcedObservation, 'source' | 'amount'> {
  /** Negative for money out. */
  readonly cents: Cents;
  /** Whether search or a statement shows it, and not a webhook alone. */
  readonly isInBooks: boolean;
}

export interface CandidateFinding {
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

const rank = ({ state }: Pick<SourcedObservation, 'state'>): number => TRANSACTION_STATES.indexOf(state);

function joined(known: Transfer, seen: Transfer): Transfer {
  return {
    ...known,
    state: rank(seen) > rank(known) ? seen.state : known.state,
    accounts: [...known.accounts, ...seen.accounts],
    paymentId: known.paymentId ?? seen.paymentId,
    relatedId: known.relatedId ?? seen.relatedId,
    isInBooks: known.isInBooks || seen.isInBooks,
  };
}

export const isEmail = (account: string): boolean => account.includes('@');

const keyOf = ({ transactionId, amount, currency }: SourcedObservation): string =>
  `${transactionId} ${centsRoundedUp(amount)} ${currency}`;

/**
 * A file is its uploader's word. Of a payment that PayPal itself has shown, it cannot say that it failed, or give it
 * a reference, a second payee or another time than search's: any of these could make a finding leave its period.
 */
function withFilesSubordinate(observations: readonly SourcedObservation[]): SourcedObservation[] {
  const shown = new Map<string, string[]>();
  const searchedAt = new Map<string, number>();
  for (const seen of observations) {
    if (seen.source === 'statement' || !['payment', 'unknown', 'withdrawal'].includes(seen.kind)) continue;
    const key = keyOf(seen);
    shown.set(key, [...(shown.get(key) ?? []), ...seen.accounts]);
    if (seen.source === 'search') searchedAt.set(key, Math.min(seen.at, searchedAt.get(key) ?? Infinity));
  }
  return observations.map((seen) => {
    const accounts = seen.source === 'statement' ? shown.get(keyOf(seen)) : undefined;
    if (!accounts) return seen;
    return {
      ...seen,
      at: searchedAt.get(keyOf(seen)) ?? seen.at,
      state: seen.state === 'failed' ? 'pending' : seen.state,
      paymentId: null,
      accounts: seen.accounts.filter((name) => !accounts.some((own) => isEmail(own) === isEmail(name))),
    };
  });
}

const PRECEDENCE: readonly RecordSource[] = ['search', 'statement', 'webhook'];

const movesNothing = ({ kind }: Pick<Transfer, 'kind'>): boolean => kind === 'hold' || kind === 'memo';

/**
 * Whose word on a transfer's kind stands, lowest first. A name in a file cannot make harmless what search codes as
 * unknown, and a hold under the same id cannot hide a debit.
 */
function doubtOf(seen: SourcedObservation): number {
  if (seen.kind === 'payment') return 0;
  if (seen.source === 'search') return seen.kind === 'unknown' ? 1 : movesNothing(seen) ? 3 : 2;
  return seen.kind === 'unknown' ? 5 : movesNothing(seen) ? 6 : 4;
}

/**
 * Counts nothing twice: observations of one id, amount and currency are one transfer, whose state never moves backwards.
 * PayPal reuses a payment's id for holds and memos of the same amount, so those are never joined with a payment.
 */
export function transfersIn(observations: readonly SourcedObservation[]): Transfer[] {
  const transfers = new Map<string, Transfer>();
  const ordered = withFilesSubordinate(observations).sort(
    (a, b) =>
      doubtOf(a) - doubtOf(b) || PRECEDENCE.indexOf(a.source) - PRECEDENCE.indexOf(b.source) || a.at - b.at,
  );
  for (const observation of ordered) {
    const { source, amount, ...rest } = observation;
    const seen = { ...rest, cents: centsRoundedUp(amount), isInBooks: source !== 'webhook' };
    const key = keyOf(observation);
    const known = transfers.get(key);
    if (!known) transfers.set(key, seen);
    else if (
      known.kind === 'payment'
        ? ['payment', 'unknown'].includes(seen.kind)
        : movesNothing(known) || !movesNothing(seen)
    )
      transfers.set(key, joined(known, seen));
  }
  return [...transfers.values()];
}
