import { Injectable } from '@nestjs/common';
import type { EventHandler, StoredEvent, Transaction } from '#eventing';
import { FreezeSwitch } from './mandates/freeze-switch.js';
import { Outcomes } from './payments/outcomes.js';

@Injectable()
export class Inbox implements EventHandler {
  constructor(
    private readonly outcomes: Outcomes,
    private readonly freezeSwitch: FreezeSwitch,
  ) {}

  async handle(tx: Transaction, received: readonly StoredEvent[]): Promise<void> {
    const events = received.map(({ event }) => event);
    for (const event of events) {
      if (event.type === 'outlay.finding.opened.v1' && event.data.freeze)
        await this.freezeSwitch.freezeFor(tx, event);
    }
    await this.outcomes.book(
      tx,
      events.filter((event) => event.type === 'outlay.payment.outcome-recorded.v1'),
    );
  }
}
