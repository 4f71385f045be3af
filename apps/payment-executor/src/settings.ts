import { PAYPAL_SETTINGS } from '#paypal-client';
import { asHttpUrl, asInteger, setting, type ServiceSettings } from '#service';
import type { Policy } from './rules/steps.js';

const DAY_SECONDS = 86_400;

export const EXECUTOR_SETTINGS = {
  ...PAYPAL_SETTINGS,
  concurrency: setting(
    'OUTLAY_EXECUTOR_CONCURRENCY',
    'How many calls one replica has at PayPal at once',
    asInteger(1, 1_000),
  ).default('64'),
  payoutCallsPerMinute: setting(
    'OUTLAY_PAYOUT_CALLS_PER_MINUTE',
    'How many payout batches all replicas together send in any minute. PayPal takes 400',
    asInteger(2, 1_000_000),
  ).default('380'),
  payoutBatchItems: setting(
    'OUTLAY_PAYOUT_BATCH_ITEMS',
    'The most payouts that share one call',
    asInteger(1, 1_000),
  ).default('100'),
  leaseMs: setting(
    'OUTLAY_EXECUTOR_LEASE_MS',
    'How long a silent replica keeps its payments',
    asInteger(500, 600_000),
  ).default('10000'),
  orderWindowSeconds: setting(
    'OUTLAY_ORDER_WINDOW_SECONDS',
    'How long a payer has to approve an order',
    asInteger(1, 3 * DAY_SECONDS),
  ).default('10800'),
  orderReturnUrl: setting(
    'OUTLAY_ORDER_RETURN_URL',
    'Where PayPal sends the payer of an order afterwards',
    asHttpUrl,
  ).optional(),
  unknownAlertSeconds: setting(
    'OUTLAY_UNKNOWN_ALERT_SECONDS',
    'How long a payment may be `unknown` before it is escalated',
    asInteger(1, 7 * DAY_SECONDS),
  ).default('900'),
  pendingAlertSeconds: setting(
    'OUTLAY_PENDING_ALERT_SECONDS',
    'How long a payment may be `pending` before it is escalated',
    asInteger(1, 60 * DAY_SECONDS),
  ).default('604800'),
};
export type ExecutorSettings = ServiceSettings<typeof EXECUTOR_SETTINGS>;

export function policyOf(settings: ExecutorSettings): Policy {
  return {
    orderWindowMs: settings.orderWindowSeconds * 1000,
    unknownAlertMs: settings.unknownAlertSeconds * 1000,
    pendingAlertMs: settings.pendingAlertSeconds * 1000,
    orderReturnUrl: settings.orderReturnUrl,
    batchItems: settings.payoutBatchItems,
  };
}
