import { setMaxListeners } from 'node:events';
import type { Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { Inject, Injectable } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import { causeOf } from '#eventing';
import { egress, PollingWorker, SETTINGS, Shutdown } from '#service';
import type { GatewaySettings } from '../settings.js';
import { DeliveriesRepository, type Claimed } from './deliveries.repository.js';
import { asSlackMessage, asWebhook, type Post } from './formats.js';
import { objectionTo } from './hosts.js';

const ATTEMPT_MS = 10_000;

/** Sends what is due. No request or consumer waits for it, and no receiver waits for another. */
@Injectable()
export class NotificationSender extends PollingWorker {
  private readonly inFlight = new Map<string, Promise<void>>();

  constructor(
    @Inject(SETTINGS) private readonly settings: GatewaySettings,
    private readonly deliveries: DeliveriesRepository,
    private readonly host: HttpAdapterHost,
    private readonly shutdown: Shutdown,
  ) {
    super('Sending notifications', 1_000);
    // Each attempt in flight listens for the shutdown.
    setMaxListeners(0, shutdown.signal);
  }

  override async onApplicationShutdown(): Promise<void> {
    await super.onApplicationShutdown();
    await Promise.all(this.inFlight.values());
  }

  /** Undefined while the gateway's own address is needed and it is not listening. */
  private consoleUrl(): string | undefined {
    const listening = (this.host.httpAdapter.getHttpServer() as Server).address() as AddressInfo | null;
    if (this.settings.publicUrl !== undefined || !listening) return this.settings.publicUrl;
    const { address, family, port } = listening;
    return `http://${family === 'IPv6' ? `[${address}]` : address}:${port}`;
  }

  protected async run(): Promise<void> {
    const consoleUrl = this.consoleUrl();
    if (consoleUrl === undefined) return;
    const due = await this.deliveries.claimDue([...this.inFlight.keys()]);
    for (const receiverId of new Set(due.map((each) => each.receiverId))) {
      const batch = due.filter((each) => each.receiverId === receiverId);
      const sending = Promise.all(batch.map((each) => this.deliver(each, consoleUrl))).then((delivered) => {
        this.inFlight.delete(receiverId);
        // A receiver that is failing gets one batch a second at most.
        if (delivered.every(Boolean)) this.wake();
      });
      this.inFlight.set(receiverId, sending);
    }
  }

  private async deliver(delivery: Claimed, consoleUrl: string): Promise<boolean> {
    const { id, receiverId, attempts } = delivery;
    try {
      const failure = await this.attempt(delivery, consoleUrl);
      await (failure
        ? this.deliveries.markFailed(delivery, failure)
        : this.deliveries.markDelivered(delivery));
      if (failure && attempts === 1) this.logger.warn({ id, receiverId, failure }, 'A notification failed');
      return failure === undefined;
    } catch (error) {
      this.logger.warn(
        { id, cause: causeOf(error) },
        'A notification will be sent again: its result was not stored',
      );
      return false;
    }
  }

  /** Says what went wrong, if anything did. */
  private async attempt(delivery: Claimed, consoleUrl: string): Promise<string | undefined> {
    const { url, secret, format, notice } = delivery;
    if (url === null || secret === null) return 'Its URL was lost in a restore. Register the receiver again.';
    const objection = objectionTo(url, this.settings.notificationHosts ?? []);
    if (objection) return `The URL ${objection}.`;
    const notification = { ...delivery, link: `${consoleUrl}/#${notice.page}` };
    return this.post(
      url,
      format === 'slack' ? asSlackMessage(notification) : asWebhook(notification, secret, new Date()),
    );
  }

  private async post(url: string, { headers, body }: Post): Promise<string | undefined> {
    const attempt = new AbortController();
    const abort = (): void => attempt.abort();
    const timer = setTimeout(abort, ATTEMPT_MS);
    this.shutdown.signal.addEventListener('abort', abort);
    try {
      const { statusCode, body: answer } = await egress.request(url, {
        method: 'POST',
        headers: { 'content-type': 'application/json', 'user-agent': 'Outlay', ...headers },
        body,
        signal: attempt.signal,
      });
      await answer.dump().catch(() => undefined);
      if (statusCode < 300) return undefined;
      return `The receiver answered ${statusCode}${statusCode < 400 ? ', and redirects are not followed' : ''}.`;
    } catch (error) {
      // Only the code: a message could quote the URL.
      return attempt.signal.aborted
        ? 'The receiver did not answer in time.'
        : `The receiver could not be reached (${(error as NodeJS.ErrnoException).code ?? 'network error'}).`;
    } finally {
      clearTimeout(timer);
      this.shutdown.signal.removeEventListener('abort', abort);
    }
  }
}
