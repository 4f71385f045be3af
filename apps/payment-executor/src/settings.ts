import { PayPalServiceSettings } from '#paypal-client';
import { IsHttpUrl, IsWholeNumber, OptionalSetting, Setting } from '#settings';
import type { Policy } from './rules/steps.js';

const DAY_SECONDS = 86_400;

export class ExecutorSettings extends PayPalServiceSettings {
  @Setting('OUTLAY_EXECUTOR_CONCURRENCY', 'How many calls one replica has at PayPal at once')
  @IsWholeNumber(1, 1_000)
  readonly concurrency: number = 64;

  @Setting(
    'OUTLAY_PAYOUT_CALLS_PER_MINUTE',
    'How many payout batches all replicas together send in any minute. PayPal takes 400',
  )
  @IsWholeNumber(2, 1_000_000)
  readonly payoutCallsPerMinute: number = 380;

  @Setting('OUTLAY_PAYOUT_BATCH_ITEMS', 'The most payouts that share one call')
  @IsWholeNumber(1, 1_000)
  readonly payoutBatchItems: number = 500;

  @Setting('OUTLAY_EXECUTOR_LEASE_MS', 'How long a silent replica keeps its payments')
  @IsWholeNumber(500, 600_000)
  readonly leaseMs: number = 10_000;

  @Setting('OUTLAY_ORDER_WINDOW_SECONDS', 'How long a payer has to approve an order')
  @IsWholeNumber(1, 3 * DAY_SECONDS)
  readonly orderWindowSeconds: number = 10_800;

  @OptionalSetting('OUTLAY_ORDER_RETURN_URL', 'Where PayPal sends the payer of an order afterwards')
  @IsHttpUrl()
  readonly orderReturnUrl?: string;

  @Setting('OUTLAY_UNKNOWN_ALERT_SECONDS', 'How long a payment may be `unknown` before it is escalated')
  @IsWholeNumber(1, 7 * DAY_SECONDS)
  readonly unknownAlertSeconds: number = 900;

  @Setting('OUTLAY_PENDING_ALERT_SECONDS', 'How long a payment may be `pending` before it is escalated')
  @IsWholeNumber(1, 60 * DAY_SECONDS)
  readonly pendingAlertSeconds: number = 604_800;
}

export function policyOf(settings: ExecutorSettings): Policy {
  return {
    orderWindowMs: settings.orderWindowSeconds * 1000,
    unknownAlertMs: settings.unknownAlertSeconds * 1000,
    pendingAlertMs: settings.pendingAlertSeconds * 1000,
    orderReturnUrl: settings.orderReturnUrl,
    batchItems: settings.payoutBatchItems,
  };
}
