import { Inject, Injectable } from '@nestjs/common';
import type { Page } from '#contracts';
import { Database, Lease } from '#eventing';
import { SETTINGS, Shutdown, Workers } from '#service';
import { Upstreams } from '../http/upstreams.js';
import type { GatewaySettings } from '../settings.js';

interface ListedEvent {
  readonly id: string;
  readonly create_time?: string;
}

const CHECKED = '/internal/webhooks/checked';
/** For events that PayPal lists late, and for clocks that differ. */
const OVERLAP_MS = 60_000;
/** PayPal's event list reaches back about this far. */
const HISTORY_MS = 29 * 86_400_000;

/**
 * Has PayPal send again the webhooks that reconciliation lacks. Only the executor's credentials can list them, and those
 * can spend, so the two services meet here. The resent deliveries are signed and checked like any other.
 */
@Injectable()
export class WebhookRecovery {
  private running: Promise<number> | undefined;

  constructor(
    @Inject(SETTINGS) { webhookRecoverySeconds }: GatewaySettings,
    private readonly upstreams: Upstreams,
    private readonly shutdown: Shutdown,
    database: Database,
    workers: Workers,
  ) {
    const intervalMs = webhookRecoverySeconds * 1_000;
    if (intervalMs === 0) return;
    const lease = new Lease('webhook-recovery', intervalMs);
    const firstAt = Date.now() + intervalMs / 2;
    workers.every('Recovering missed webhooks', intervalMs, async () => {
      if (Date.now() >= firstAt && (await lease.acquire(database))) await this.recover();
    });
  }

  /** Answers how many were asked for. */
  recover(): Promise<number> {
    return (this.running ??= this.compare().finally(() => (this.running = undefined)));
  }

  private async compare(): Promise<number> {
    const now = Date.now();
    const { until } = await this.upstreams.call<{ until: string }>('reconciliation', {
      method: 'GET',
      path: CHECKED,
    });
    const from = Math.max(Date.parse(until) - OVERLAP_MS, now - HISTORY_MS);
    const query = new URLSearchParams({
      from: new Date(from).toISOString(),
      to: new Date(now).toISOString(),
    });
    let resent = 0;
    // The next comparison begins at the oldest event that was missing, and so sees whether it came.
    let checkedUntil = now;
    for (;;) {
      this.shutdown.signal.throwIfAborted();
      const path = `/internal/webhook-events?${query.toString()}`;
      const { items, next } = await this.upstreams.call<Page<ListedEvent>>('payment-executor', {
        method: 'GET',
        path,
      });
      for (const { id, create_time: time = until } of await this.missingAmong(items)) {
        await this.post('payment-executor', `/internal/webhook-events/${encodeURIComponent(id)}/resend`);
        checkedUntil = Math.min(checkedUntil, Date.parse(time) || Date.parse(until));
        resent++;
      }
      if (next === null) break;
      query.set('cursor', next);
    }
    await this.post('reconciliation', CHECKED, { until: new Date(checkedUntil).toISOString() });
    return resent;
  }

  private async missingAmong(events: readonly ListedEvent[]): Promise<ListedEvent[]> {
    const body = { ids: events.map(({ id }) => id) };
    const { ids } = await this.post<{ ids: string[] }>('reconciliation', '/internal/webhooks/missing', body);
    return events.filter(({ id }) => ids.includes(id));
  }

  private post<Result>(
    service: 'reconciliation' | 'payment-executor',
    path: string,
    body?: object,
  ): Promise<Result> {
    return this.upstreams.call(service, { method: 'POST', path, body, repeatable: true });
  }
}
