import { Injectable } from '@nestjs/common';
import type { EventData } from '#contracts';
import { Database, EventStore, readValues, type StoredEvent, type Transaction } from '#eventing';
import { MatchingWorker } from '../matching/matching.worker.js';
import { projection } from '../store/projection.js';
import { shortHash } from '../store/webhook-hashes.js';

export type Received = EventData<'webhook.received'>;

/** `replay`: a known transmission with another body. Only a CRC binds the body, and a CRC can be forged. */
export type Receipt = 'stored' | 'duplicate' | 'replay';

/** PayPal has listed events 163 seconds late, and clocks differ. */
const OVERLAP = `interval '10 minutes'`;
/** PayPal's event list reaches back about this far. */
const HISTORY = `interval '29 days'`;

const streamOf = ({ eventId }: Received): string => `webhook:${eventId}`;

/** Stores verified deliveries. Each event has a stream, whose lock settles which copy is the first. */
@Injectable()
export class WebhooksRepository {
  constructor(
    private readonly database: Database,
    private readonly eventStore: EventStore,
    private readonly matching: MatchingWorker,
  ) {}

  async store(batch: readonly Received[]): Promise<Map<Received, Receipt>> {
    if (batch.length === 0) return new Map();
    return this.database.transaction((tx) => this.storeAll(tx, batch), { reusePlans: true });
  }

  /** Stores the events of PayPal's list that are missing, and answers how many. */
  async storeListed(events: readonly Received[], checkedUntil: string | undefined): Promise<number> {
    const { database } = this;
    const known = await readValues(database, 'SELECT event_id FROM webhooks WHERE event_id = ANY($1)', [
      events.map(({ eventId }) => eventId),
    ]);
    const receipts = await this.store(events.filter(({ eventId }) => !known.includes(eventId)));
    if (checkedUntil) await database.query('UPDATE progress SET webhooks_checked_until = $1', [checkedUntil]);
    return [...receipts.values()].filter((receipt) => receipt === 'stored').length;
  }

  async uncheckedSpan(): Promise<unknown> {
    const [span] = await this.database.query(
      `SELECT greatest(webhooks_checked_until - ${OVERLAP}, now() - ${HISTORY}) AS from, now() AS to FROM progress`,
    );
    return span;
  }

  private async storeAll(tx: Transaction, batch: readonly Received[]): Promise<Map<Received, Receipt>> {
    const [streams, known] = await Promise.all([
      this.eventStore.lock(tx, batch.map(streamOf)),
      tx.query<{ event_id: string; transmission_hash: string | null; body_hash: string | null }>(
        `SELECT event_id, encode(transmission_hash, 'hex') AS transmission_hash, encode(body_hash, 'hex') AS body_hash
         FROM webhooks WHERE event_id = ANY($1) OR transmission_hash = ANY(ARRAY(SELECT decode(unnest($2::text[]), 'hex')))`,
        [
          batch.map(({ eventId }) => eventId),
          batch.map(({ transmissionHash }) => shortHash(transmissionHash)),
        ],
      ),
    ]);
    const eventIds = new Set(known.map((row) => row.event_id));
    const bodies = new Map(known.map((row) => [row.transmission_hash, row.body_hash]));
    const events: StoredEvent<'webhook.received'>[] = [];
    const receiptOf = (data: Received): Receipt => {
      const [transmission, body] = [shortHash(data.transmissionHash), shortHash(data.bodyHash)];
      if (transmission && (bodies.get(transmission) ?? body) !== body) return 'replay';
      if (eventIds.has(data.eventId)) return 'duplicate';
      eventIds.add(data.eventId);
      bodies.set(transmission, body);
      events.push(streams.add({ type: 'webhook.received', stream: streamOf(data), data }));
      return 'stored';
    };
    const receipts = new Map(batch.map((data) => [data, receiptOf(data)]));
    await Promise.all([streams.flush(), projection.apply(tx, events)]);
    tx.afterCommit(() => this.matching.wake());
    return receipts;
  }
}
