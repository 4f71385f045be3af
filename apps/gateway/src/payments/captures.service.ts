import { Injectable } from '@nestjs/common';
import {
  INTERNAL_ROUTES,
  isFreed,
  type Caller,
  type Capture,
  type CaptureAtPayPal,
  type KnownRefunds,
} from '#contracts';
import { formatAmount, toCents } from '#money';
import { RateLimiter } from '../access/rate-limiter.js';
import { UpstreamsService } from '../upstreams/upstreams.service.js';

/** Each look-up calls PayPal with the credentials that pay, whose rate limit all agents share. */
const LOOKUPS_PER_SECOND = 5;
const { refundsOfCapture, capture: captureAtPayPal } = INTERNAL_ROUTES;

@Injectable()
export class CapturesService {
  constructor(
    private readonly upstreams: UpstreamsService,
    private readonly rateLimiter: RateLimiter,
  ) {}

  async read(id: string, caller: Caller): Promise<Capture> {
    this.rateLimiter.takeOf('look-ups of captures', caller, LOOKUPS_PER_SECOND);
    const call = { parameters: { id }, caller };
    const { refunds } = await this.upstreams.ask<KnownRefunds>('mandate-policy', refundsOfCapture, call);
    const capture = await this.upstreams.ask<CaptureAtPayPal>('payment-executor', captureAtPayPal, call);
    const counted = refunds.filter(
      ({ status, currency }) => !isFreed(status) && currency === capture.currency,
    );
    const cents = counted.reduce((sum, { amount }) => sum + toCents(amount), 0n);
    return { ...capture, refunded: capture.currency && formatAmount(cents, capture.currency), refunds };
  }
}
