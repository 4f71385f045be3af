import type { FindingKind, Observation, RecordSource } from '#contracts';
import type { Cents } from '#money';
import { isRefundType } from '#statements';

/** What one source shows under a debit's transaction id. */
export interface DebitRecord {
  readonly source: RecordSource;
  readonly kind: Observation['kind'];
  /** False for another movement under the same id, such as a hold or a fee. */
  readonly isSameAmount: boolean;
  readonly accounts: readonly string[];
  readonly name: string | null;
  readonly description: string | null;
  readonly paymentId: string | null;
  /** In a webhook, the capture that it refunds. */
  readonly relatedId: string | null;
}

/** Money that left without a decision. */
export interface Debit {
  readonly findingId: string;
  readonly kind: FindingKind;
  readonly at: number;
  readonly cents: Cents;
  readonly currency: string;
  readonly records: readonly DebitRecord[];
  /** Whether one of our payments has its transaction id. */
  readonly isUnderOurId: boolean;
  /** Whether our app captured an order of this amount just then, which no decision explains and we did not receive. */
  readonly isBesideStrayCapture: boolean;
}

const hasOurReference = ({ records, isUnderOurId }: Debit): boolean =>
  isUnderOurId || records.some(({ paymentId }) => paymentId !== null);

/** Why no expected payment covers the debit, and one person cannot accept it. This is what stolen credentials look like. */
export function signOfMisuse(debit: Debit): string | undefined {
  const { records, isBesideStrayCapture } = debit;
  if (hasOurReference(debit)) return "carries Outlay's reference";
  const isThroughApp = isBesideStrayCapture || records.some(({ source }) => source === 'webhook');
  return isThroughApp ? "came through Outlay's spending app" : undefined;
}

/** Only PayPal's own word makes it a refund. A payout's webhook names no capture. */
function isRefundByPayPalsWord({ records }: Debit): boolean {
  const isCoded = records.some(
    ({ source, isSameAmount, description }) =>
      source === 'search' && isSameAmount && isRefundType(description ?? ''),
  );
  return records.every(
    ({ source, kind, relatedId }) =>
      source !== 'webhook' || (kind === 'payment' && (isCoded || relatedId !== null)),
  );
}

/**
 * How many people it takes to accept the debit. PayPal may tell our app of a refund that staff made by hand, and that
 * looks the same as one made with stolen credentials, so it takes two. No number is enough for any other sign of misuse.
 */
export function peopleToAccept(debit: Debit): number {
  if (signOfMisuse(debit) === undefined) return 1;
  return !hasOurReference(debit) && !debit.isBesideStrayCapture && isRefundByPayPalsWord(debit)
    ? 2
    : Infinity;
}

/** A file is its uploader's word, so it cannot make a debit that search shows fit an expected payment. */
function credibleRecords({ records }: Debit): DebitRecord[] {
  const own = records.filter(({ isSameAmount }) => isSameAmount);
  const searched = own.filter(({ source }) => source === 'search');
  return searched.length > 0 ? searched : own;
}

const folded = (text: string): string => text.normalize('NFC').trim().replace(/\s+/g, ' ').toLowerCase();

/** Anyone can take an address as the name of their account, so an address is compared only with addresses. */
export function isPaidTo(debit: Debit, counterparty: string): boolean {
  const wanted = folded(counterparty);
  const isAccount = /^\S+@\S+$|^[2-9A-HJ-NP-Z]{13}$/.test(counterparty);
  return credibleRecords(debit).some(({ accounts, name }) =>
    [...accounts, ...(isAccount || name === null ? [] : [name])].some((each) => folded(each) === wanted),
  );
}

export const isRefund = (debit: Debit): boolean =>
  credibleRecords(debit).some(({ description }) => isRefundType(description ?? ''));
