import { PAYPAL_FRONT_PATH, paypalPathOf, ROUTES, type RouteDefinition } from '#contracts';
import { PageQuery } from './requests.js';

const route = (method: 'GET' | 'POST', path: string, status = 200): RouteDefinition => ({
  method,
  path: PAYPAL_FRONT_PATH + path,
  alias: paypalPathOf(path),
  roles: ROUTES.proposals.pay.roles,
  replies: { [status]: null },
});

/** PayPal's OpenAPI files describe these, so ours leaves them out. */
export const PAYPAL_ROUTES = {
  token: route('POST', '/v1/oauth2/token'),
  createBatch: route('POST', '/v1/payments/payouts', 201),
  batch: { ...route('GET', '/v1/payments/payouts/:id'), query: PageQuery },
  item: route('GET', '/v1/payments/payouts-item/:id'),
  createRefund: route('POST', '/v2/payments/captures/:id/refund', 201),
  capture: route('GET', '/v2/payments/captures/:id'),
  refund: route('GET', '/v2/payments/refunds/:id'),
  other: { ...route('POST', '/*'), alias: '/v1/payments/payouts-item/:id/cancel' },
} satisfies Record<string, RouteDefinition>;
