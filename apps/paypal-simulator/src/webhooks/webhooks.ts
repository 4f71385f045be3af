import { randomUUID, sign } from 'node:crypto';
import { promisify } from 'node:util';
import { crc32 } from 'node:zlib';
import { link, timeOf } from '../api/views.js';
import { newId, type WebhookEvent } from '../books/records.js';
import type { Context } from '../context.js';
import type { SimulatorOptions } from '../options.js';
import { WebhookSender } from './webhook-sender.js';
import { loadIdentity, type Identity } from './identity.js';

const DEFAULT_SUBSCRIPTION = [
  'PAYMENT.PAYOUTS-ITEM.*',
  'PAYMENT.PAYOUTSBATCH.DENIED',
  'PAYMENT.CAPTURE.*',
  'PAYMENT.REFUND.*',
  'CUSTOMER.DISPUTE.*',
];
const DUPLICATE_GAP_MS = 70;
/** With a callback, signing runs off the main thread. */
const signInPool = promisify(sign);

/** The spending app's one subscription: its events, and their signed delivery. */
export class Webhooks {
  readonly sender = new WebhookSender();
  private loading: Promise<Identity> | undefined;

  constructor(
    private readonly context: Pick<Context, 'books' | 'faults' | 'publicUrl'>,
    private readonly options: Pick<SimulatorOptions, 'webhookId' | 'webhookEvents'>,
    private readonly identityFile: string | undefined,
  ) {
    const { journal } = context.books;
    for (const event of journal.table('events').values()) {
      if (!journal.table('finishedEvents').has(event.id)) this.deliver(event);
    }
  }

  /** Made on first use, because two RSA keys take a noticeable part of a second. */
  identity(): Promise<Identity> {
    return (this.loading ??= loadIdentity(this.identityFile));
  }

  async certificateUrl(): Promise<string> {
    return `${this.context.publicUrl()}/v1/notifications/certs/${(await this.identity()).id}`;
  }

  /** As PayPal lists them: none until there is somewhere to deliver to. */
  subscriptions(): object[] {
    const { webhookId: id, webhookEvents = DEFAULT_SUBSCRIPTION } = this.options;
    const { url } = this.sender;
    return url === undefined ? [] : [{ id, url, event_types: webhookEvents.map((name) => ({ name })) }];
  }

  publish(type: string, resourceType: string, transactionId: string, resource: () => object): void {
    if (!this.isSubscribedTo(type)) return;
    const { books, faults } = this.context;
    const id = `WH-${newId(17)}-${newId(17)}`;
    const createdAt = books.now();
    const body = JSON.stringify({
      id,
      event_version: '1.0',
      create_time: new Date(createdAt).toISOString(),
      resource_type: resourceType,
      resource_version: /^(capture|refund|checkout)/.test(resourceType) ? '2.0' : undefined,
      event_type: type,
      summary: `Simulated ${resourceType} event`,
      resource: resource(),
      links: [link(this.context, 'self', `/v1/notifications/webhooks-events/${id}`)],
    });
    const event = books.journal.put('events', { id, type, transactionId, createdAt, body });
    const { fault, delayMs } = faults.take('webhook') ?? {};
    if (fault === 'webhook_lost') return void books.journal.put('finishedEvents', { id });
    this.deliver(event, fault === 'webhook_late' ? delayMs : 0);
    if (fault === 'webhook_duplicate') this.deliver(event, DUPLICATE_GAP_MS);
  }

  resend(event: WebhookEvent): void {
    this.deliver(event);
  }

  private isSubscribedTo(type: string): boolean {
    return (this.options.webhookEvents ?? DEFAULT_SUBSCRIPTION).some((pattern) =>
      pattern.endsWith('*') ? type.startsWith(pattern.slice(0, -1)) : type === pattern,
    );
  }

  private deliver({ id, body }: WebhookEvent, delayMs = 0): void {
    const onDelivered = (): void => void this.context.books.journal.put('finishedEvents', { id });
    this.sender.send({ body, sign: () => this.headersFor(body), onDelivered }, delayMs);
  }

  private async headersFor(body: string): Promise<Record<string, string>> {
    const { books } = this.context;
    // Nobody may hear of a change that a kill could still undo.
    books.journal.commit();
    const identity = await this.identity();
    const transmissionId = randomUUID();
    const time = timeOf(books.now());
    const signed = [transmissionId, time, this.options.webhookId, crc32(body)].join('|');
    const signature = await signInPool('sha256', Buffer.from(signed), identity.key);
    return {
      'content-type': 'application/json',
      'paypal-transmission-id': transmissionId,
      'paypal-transmission-time': time,
      'paypal-transmission-sig': signature.toString('base64'),
      'paypal-cert-url': await this.certificateUrl(),
      'paypal-auth-algo': 'SHA256withRSA',
      'paypal-auth-version': 'v2',
    };
  }
}
