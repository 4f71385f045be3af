import type { RunItemRequest, RunRequest, Run } from './runs.js';

/** Where the gateway serves PayPal's own API. */
export const PAYPAL_FRONT_PATH = '/paypal';

/** PayPal's own path, if this one is the front's. Its Payouts SDK drops the path of a base URL, so what it calls is at the root too. */
export const paypalPathOf = (path = ''): string | undefined =>
  path.startsWith(`${PAYPAL_FRONT_PATH}/`)
    ? path.slice(PAYPAL_FRONT_PATH.length)
    : /^\/v1\/(oauth2\/token|payments\/payouts).*/.exec(path)?.[0];

/** The hosts that PayPal's clients call, and that `outlay paypal-proxy` answers for. */
export const PAYPAL_API_HOSTS: readonly string[] = [
  'api-m.paypal.com',
  'api.paypal.com',
  'api-m.sandbox.paypal.com',
  'api.sandbox.paypal.com',
];

/** How the proxy tells the gateway which of them was called. */
export const PAYPAL_HOST_HEADER = 'outlay-paypal-host';

/** The key of `metadata` that holds a payout's `PayPal-Request-Id`, which is a second idempotency key beside its batch's id. */
export const REQUEST_ID_KEY = 'paypal_request_id';

/** What a PayPal client sends in place of `payee`, `memo` and `reasoning`. A refund has no receiver. */
export interface Addressing {
  readonly receiver?: string | undefined;
  readonly note?: string | undefined;
}

/** A batch of payouts, as the gateway hands it to `mandate-policy`. */
export interface AddressedRun extends Omit<RunRequest, 'items'> {
  readonly idempotencyKey: string;
  readonly items: readonly (Pick<RunItemRequest, 'amount' | 'metadata'> & Addressing)[];
}

/** The payment or the run that an idempotency key has made already. */
export interface KeyUse {
  readonly id: string;
  readonly isDenied: boolean;
  /** Only its `PayPal-Request-Id` was the same. */
  readonly isByRequestId?: boolean;
  /** It came with the body that is sent now. */
  readonly isSameRequest?: boolean;
}

export type AddressedRunResult = { readonly run: Run } | { readonly earlier: KeyUse };
