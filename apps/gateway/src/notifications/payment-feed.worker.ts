import { Injectable } from '@nestjs/common';
import { API } from '#api';
import type { Caller, StatusChange, StatusChanges } from '#contracts';
import { Database, Lease } from '#eventing';
import { PollingWorker } from '#service';
import { UpstreamsService } from '../upstreams/upstreams.service.js';
import { DeliveriesRepository, type Queued } from './deliveries.repository.js';
import { NotificationSender } from './notification-sender.js';

export const READER: Caller = { id: 'gateway', name: 'gateway', role: 'auditor' };

/** Stands for every agent in `receiver_cursors`. */
export const ALL_AGENTS = '';

export function readFeed(
  upstreams: UpstreamsService,
  cursor: string,
  agent = ALL_AGENTS,
): Promise<StatusChanges> {
  const query = { cursor, limit: 500, agent: agent === ALL_AGENTS ? undefined : agent };
  return upstreams.askPolicy(API.payments.events({ query }), { caller: READER, isPoll: true });
}

function deliveryOf(receiverId: string, { id, at, ...facts }: StatusChange): Queued {
  const { paymentId, status, amount, currency, payee, agent } = facts;
  const notice = {
    type: 'payment.status_changed',
    title: `${amount} ${currency} to ${payee ?? 'no payee'} is ${status}`,
    message: `${agent} proposed it, as ${paymentId}.`,
    page: `/trace/${paymentId}`,
    facts: { ...facts, eventId: id, payee: payee ?? undefined },
  };
  return { receiverId, subject: `status ${id}`, occurredAt: at, notice };
}

/** Follows `GET /v1/events` for the receivers that asked for the kind `payment`. */
@Injectable()
export class PaymentFeedWorker extends PollingWorker {
  private readonly lease = new Lease('payment-feed', 10_000);

  constructor(
    private readonly database: Database,
    private readonly upstreams: UpstreamsService,
    private readonly deliveries: DeliveriesRepository,
    private readonly sender: NotificationSender,
  ) {
    super('Following payments', 1_000);
  }

  protected async run(): Promise<boolean> {
    const cursors = await this.database.query<{ receiverId: string; agent: string; next: string }>(
      'SELECT receiver_id AS "receiverId", agent, next FROM receiver_cursors',
    );
    if (cursors.length === 0 || !(await this.lease.acquire(this.database))) return false;
    let isBehind = false;
    for (const { receiverId, agent, next: cursor } of cursors) {
      const { items, next } = await readFeed(this.upstreams, cursor, agent);
      if (next === cursor) continue;
      // A run is told of as a whole, from its own events.
      const changes = items.filter(({ runId }) => runId === undefined);
      await this.database.transaction(async (tx) => {
        const moved = await tx.query(
          'UPDATE receiver_cursors SET next = $3 WHERE receiver_id = $1 AND agent = $2 RETURNING 1',
          [receiverId, agent, next],
        );
        if (moved.length > 0)
          await this.deliveries.add(
            tx,
            changes.map((change) => deliveryOf(receiverId, change)),
          );
      });
      if (changes.length > 0) this.sender.wake();
      isBehind ||= items.length > 100;
    }
    return isBehind;
  }
}
