import { Injectable } from '@nestjs/common';
import type { EventData } from '#contracts';
import { Database, EventStore, type StoredEvent, type Transaction } from '#eventing';
import { Batcher, Problem } from '#service';
import { MatchingWorker } from '../matching/matching.worker.js';
import { projection } from '../store/projection.js';

type Received = EventData<'webhook.received'>;

/** `replay`: a known transmission with another body. Only a CRC binds the body, and a CRC can be forged. */
export type Receipt = 'stored' | 'duplicate' | 'replay';

const MAX_WAITING = 5_000;
const streamOf = ({ eventId }: Received): string => `webhook:${eventId}`;

/** Stores verified deliveries by group commit. Each event has a stream, whose lock settles which copy is the first. */
@Injectable()
export class WebhooksRepository {
  private readonly batcher = new Batcher<Received, Receipt>({
    maxBatch: 500,
    run: (batch) => this.database.transaction((tx) => this.storeAll(tx, batch)),
  });

  constructor(
    private readonly database: Database,
    private readonly eventStore: EventStore,
    private readonly matching: MatchingWorker,
  ) {}

  store(received: Received): Promise<Receipt> {
    if (this.batcher.waiting.jobs >= MAX_WAITING) throw Problem.unavailable('Too many webhooks are waiting.');
    return this.batcher.submit(received);
  }

  async missing(eventIds: readonly string[]): Promise<string[]> {
    const rows = await this.database.query<{ id: string }>(
      'SELECT id FROM unnest($1::text[]) AS id WHERE NOT EXISTS (SELECT FROM webhooks WHERE event_id = id)',
      [eventIds],
    );
    return rows.map(({ id }) => id);
  }

  private async storeAll(tx: Transaction, batch: readonly Received[]): Promise<Receipt[]> {
    const streams = await this.eventStore.lock(tx, batch.map(streamOf));
    const known = await tx.query<{ event_id: string; transmission_hash: string; body_hash: string }>(
      'SELECT event_id, transmission_hash, body_hash FROM webhooks WHERE event_id = ANY($1) OR transmission_hash = ANY($2)',
      [batch.map(({ eventId }) => eventId), batch.map(({ transmissionHash }) => transmissionHash)],
    );
    const eventIds = new Set(known.map((row) => row.event_id));
    const bodies = new Map(known.map((row) => [row.transmission_hash, row.body_hash]));
    const events: StoredEvent[] = [];
    const receipts = batch.map((data): Receipt => {
      if ((bodies.get(data.transmissionHash) ?? data.bodyHash) !== data.bodyHash) return 'replay';
      if (eventIds.has(data.eventId)) return 'duplicate';
      eventIds.add(data.eventId);
      bodies.set(data.transmissionHash, data.bodyHash);
      events.push(streams.add({ type: 'webhook.received', stream: streamOf(data), data }));
      return 'stored';
    });
    await streams.flush();
    await projection.apply(tx, events);
    tx.afterCommit(() => this.matching.wake());
    return receipts;
  }
}
