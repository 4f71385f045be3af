import { Injectable } from '@nestjs/common';
import { INTERNAL_ROUTES, type Page } from '#contracts';
import { Shutdown } from '#service';
import { UpstreamsService } from '../upstreams/upstreams.service.js';

const { uncheckedSpan, listWebhookEvents, takeListedEvents } = INTERNAL_ROUTES;

/**
 * Carries PayPal's event list to reconciliation, which takes the webhooks that it lacks. Only the executor's credentials
 * can read the list, and those can spend, so the two services meet here.
 */
@Injectable()
export class WebhookRecoveryService {
  private running: Promise<number> | undefined;

  constructor(
    private readonly upstreams: UpstreamsService,
    private readonly shutdown: Shutdown,
  ) {}

  /** Answers how many were taken. */
  recover(): Promise<number> {
    return (this.running ??= this.carry().finally(() => (this.running = undefined)));
  }

  private async carry(): Promise<number> {
    const { upstreams } = this;
    const span = await upstreams.ask<{ from: string; to: string }>('reconciliation', uncheckedSpan);
    for (let taken = 0, cursor: string | undefined; ;) {
      this.shutdown.signal.throwIfAborted();
      const query = { ...span, cursor };
      const { items, next } = await upstreams.ask<Page<object>>('payment-executor', listWebhookEvents, {
        query,
      });
      const events = items.map((event) => JSON.stringify(event));
      const body = { events, checkedUntil: next === null ? span.to : undefined };
      taken += await upstreams.ask<number>('reconciliation', takeListedEvents, { body, repeatable: true });
      if (next === null) return taken;
      cursor = next;
    }
  }
}
