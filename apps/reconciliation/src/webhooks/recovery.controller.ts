import { Body, Controller } from '@nestjs/common';
import { INTERNAL_ROUTES, type BodyOf } from '#contracts';
import { Database } from '#eventing';
import { Route } from '#service';
import { sha256Hex } from '#signing';
import { FROM_EVENT_LIST } from '../store/webhook-hashes.js';
import { readDelivery } from './delivery.js';
import { WebhooksRepository } from './webhooks.repository.js';

/** PayPal has listed events 163 seconds late, and clocks differ. */
const OVERLAP = `interval '10 minutes'`;
/** PayPal's event list reaches back about this far. */
const HISTORY = `interval '29 days'`;
const { uncheckedSpan, takeListedEvents } = INTERNAL_ROUTES;

/** Takes missed webhooks from PayPal's event list, as about half of all resends never arrive. The gateway carries the list here. */
@Controller()
export class RecoveryController {
  constructor(
    private readonly database: Database,
    private readonly webhooks: WebhooksRepository,
  ) {}

  @Route(uncheckedSpan)
  async span(): Promise<unknown> {
    const [span] = await this.database.query(
      `SELECT greatest(webhooks_checked_until - ${OVERLAP}, now() - ${HISTORY}) AS from, now() AS to FROM progress`,
    );
    return span;
  }

  /** Answers how many were new. */
  @Route(takeListedEvents)
  async take(@Body() { events, checkedUntil }: BodyOf<typeof takeListedEvents>): Promise<number> {
    const listed = events.flatMap((text) => {
      const read = readDelivery(Buffer.from(text), new Date().toISOString());
      if (!read) return [];
      return {
        ...read,
        bodyHash: sha256Hex(text),
        transmissionHash: FROM_EVENT_LIST + sha256Hex(read.eventId),
      };
    });
    const receipts = await this.webhooks.store(await this.webhooks.missingAmong(listed));
    if (checkedUntil)
      await this.database.query('UPDATE progress SET webhooks_checked_until = $1', [checkedUntil]);
    return [...receipts.values()].filter((receipt) => receipt === 'stored').length;
  }
}
