import type { ApprovedTerms, Operation, PayPalIds } from '#contracts';
import type { PaymentTerms, PayPalClient, PayPalRequest } from '#paypal-client';
import type { Answer, AccountTrouble } from './call-result.js';

export interface RequestInput {
  readonly operation: Operation;
  readonly payment: PaymentTerms;
  readonly terms: ApprovedTerms;
  readonly ids: PayPalIds;
  readonly retryKey: string | undefined;
  readonly returnUrl: string | undefined;
}

export interface Call {
  readonly operation: Operation;
  readonly request: PayPalRequest;
  readonly ids: PayPalIds;
  /** A request that is not on the wire by then is not sent. */
  readonly notAfter: number;
}

/** The payments that a call is about. */
export interface Members {
  readonly references: readonly string[];
  /** Whether their batch may hold other items. */
  readonly isShared: boolean;
  /** Whether they are of several agents. */
  readonly isMixed: boolean;
}

/** All that the executor does differently for one way of paying. */
export interface PaymentRail {
  readonly firstOperation: Operation;
  /** The id that `read` needs. */
  readonly resourceIdField: keyof PayPalIds;
  /** The id of the transfer itself, which a person gives when resolving. */
  readonly transferIdField: keyof PayPalIds;
  /** Where an outcome holds the fee that PayPal reports. */
  readonly feeField: 'fee' | 'payeeFee' | 'returnedFee';
  /** Whether the money goes to the mandate's account, so that PayPal's payee can be compared with it. */
  readonly paysAccount: boolean;
  /** Whether a person must approve it at PayPal, within a window of its own. */
  readonly needsPayer: boolean;
  /**
   * Set where PayPal takes many payments in one call: it makes one request of these, under the batch's key. Such a rail's calls
   * are made one at a time, under numbered keys, and an agent whose payments are refused is paused.
   */
  readonly merge?: (batchId: string, requests: readonly PayPalRequest[]) => PayPalRequest;
  /** Whether an error concerns the whole account, and not what was sent. `namesItem` says that it points to a payment. */
  troubleIn(code: string, namesItem: boolean): AccountTrouble | undefined;
  /** The request, or why none can be made. It calls nothing. */
  request(input: RequestInput): PayPalRequest | string;
  send(paypal: PayPalClient, call: Call, members: Members): Promise<Answer>;
  read(paypal: PayPalClient, ids: PayPalIds, members: Members): Promise<Answer>;
}

export const NO_ACCOUNT = 'The mandate names no account for this payee.';

export const lowBalanceIn = (code: string): AccountTrouble | undefined =>
  ['INSUFFICIENT_FUNDS', 'REFUND_FAILED_INSUFFICIENT_FUNDS'].includes(code) ? 'balance' : undefined;
