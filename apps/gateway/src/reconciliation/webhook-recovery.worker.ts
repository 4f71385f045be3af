import { Inject, Injectable } from '@nestjs/common';
import { INTERNAL_ROUTES, type Page } from '#contracts';
import { Database, Lease } from '#eventing';
import { PollingWorker, Problem, SETTINGS, Shutdown } from '#service';
import { UpstreamsService } from '../upstreams/upstreams.service.js';
import type { GatewaySettings } from '../settings.js';

interface ListedEvent {
  readonly id: string;
}

const CHECKED = '/internal/webhooks/checked';
/** PayPal has listed events 163 seconds late, and clocks differ. */
const OVERLAP_MS = 600_000;
/** PayPal's event list reaches back about this far. */
const HISTORY_MS = 29 * 86_400_000;

/**
 * Takes the webhooks that reconciliation lacks from PayPal's event list: about half of all resends never arrive. Only the
 * executor's credentials can read the list, and those can spend, so the two services meet here.
 */
@Injectable()
export class WebhookRecoveryWorker extends PollingWorker {
  private readonly lease: Lease;
  private readonly firstAt: number;
  private running: Promise<number> | undefined;

  constructor(
    @Inject(SETTINGS) { webhookRecoverySeconds }: GatewaySettings,
    private readonly upstreams: UpstreamsService,
    private readonly shutdown: Shutdown,
    private readonly database: Database,
  ) {
    const intervalMs = webhookRecoverySeconds * 1_000;
    super('Recovering missed webhooks', intervalMs);
    this.lease = new Lease('webhook-recovery', intervalMs);
    this.firstAt = Date.now() + intervalMs / 2;
  }

  protected async run(): Promise<void> {
    if (Date.now() >= this.firstAt && (await this.lease.acquire(this.database))) await this.recover();
  }

  /** Answers how many were taken. */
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
    let taken = 0;
    for (;;) {
      this.shutdown.signal.throwIfAborted();
      const path = `/internal/webhook-events?${query.toString()}`;
      const { items, next } = await this.upstreams.call<Page<ListedEvent>>('payment-executor', {
        method: 'GET',
        path,
      });
      for (const event of await this.missingAmong(items)) taken += Number(await this.take(event));
      if (next === null) break;
      query.set('cursor', next);
    }
    await this.post(CHECKED, { until: new Date(now).toISOString() });
    return taken;
  }

  /** An event that is refused stops no other, and is offered again only while it lies in the overlap. */
  private async take(event: ListedEvent): Promise<boolean> {
    try {
      return (await this.post<{ isStored: boolean }>(INTERNAL_ROUTES.takeListedEvent.path, { event }))
        .isStored;
    } catch (error) {
      if (!(error instanceof Problem) || ![400, 413].includes(error.status)) throw error;
      this.logger.warn({ eventId: event.id, cause: error.message }, 'A listed webhook event was refused');
      return false;
    }
  }

  private async missingAmong(events: readonly ListedEvent[]): Promise<ListedEvent[]> {
    const body = { ids: events.map(({ id }) => id) };
    const { ids } = await this.post<{ ids: string[] }>('/internal/webhooks/missing', body);
    return events.filter(({ id }) => ids.includes(id));
  }

  private post<Result>(path: string, body?: object): Promise<Result> {
    return this.upstreams.call('reconciliation', { method: 'POST', path, body, repeatable: true });
  }
}
