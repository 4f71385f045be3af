import { randomBytes, randomUUID } from 'node:crypto';
import { Inject, Injectable } from '@nestjs/common';
import {
  actorOf,
  type Caller,
  type Delivery,
  type NewReceiver,
  type Receiver,
  type ReceiverList,
  type ReceiverRequest,
} from '#contracts';
import {
  Database,
  Journal,
  type EventHandler,
  type Sql,
  type StoredEvent,
  type Transaction,
} from '#eventing';
import { Problem, SETTINGS } from '#service';
import type { GatewaySettings } from '../settings.js';
import { Courier } from './courier.js';
import { Deliveries } from './deliveries.js';
import { newSigningSecret } from './formats.js';
import { objectionTo } from './hosts.js';
import { occasionOf, TEST_NOTICE } from './notice.js';

const MAX_RECEIVERS = 50;

async function readReceivers(sql: Sql): Promise<Receiver[]> {
  const rows = await sql.query<Omit<Receiver, 'createdAt'> & { createdAt: Date }>(
    'SELECT id, name, origin, format, kinds, created_at AS "createdAt" FROM receivers ORDER BY created_at, id',
  );
  return rows.map((row) => ({ ...row, createdAt: row.createdAt.toISOString() }));
}

async function requireReceiver(sql: Sql, id: string): Promise<Receiver> {
  const receiver = (await readReceivers(sql)).find((each) => each.id === id);
  if (!receiver)
    throw Problem.notFound('There is no receiver with this id. GET /v1/notifications/receivers lists them.');
  return receiver;
}

/** Who is told about what. As the gateway's event handler, it queues a delivery for each receiver that cares. */
@Injectable()
export class Receivers implements EventHandler {
  constructor(
    @Inject(SETTINGS) private readonly settings: GatewaySettings,
    private readonly database: Database,
    private readonly journal: Journal,
    private readonly deliveries: Deliveries,
    private readonly courier: Courier,
  ) {}

  async handle(tx: Transaction, events: readonly StoredEvent[]): Promise<void> {
    const receivers = await readReceivers(tx);
    const queued = events.flatMap(({ event }) => {
      const occasion = occasionOf(event);
      if (!occasion) return [];
      return (
        receivers
          // A rewind replays history, and nobody asked for what came before their receiver.
          .filter(
            ({ kinds, createdAt }) =>
              kinds.includes(occasion.kind) && Date.parse(createdAt) <= Date.parse(event.time),
          )
          .map(({ id }) => ({ ...occasion, receiverId: id, occurredAt: event.time }))
      );
    });
    if (queued.length === 0) return;
    await this.deliveries.add(tx, queued);
    tx.afterCommit(() => this.courier.wake());
  }

  async list(): Promise<ReceiverList> {
    return {
      items: await readReceivers(this.database),
      next: null,
      allowedHosts: this.settings.notificationHosts ?? [],
    };
  }

  async register({ name, url, format, kinds }: ReceiverRequest, caller: Caller): Promise<NewReceiver> {
    const objection = objectionTo(url, this.settings.notificationHosts ?? []);
    if (objection) throw Problem.invalid([{ field: 'url', message: objection }]);
    const receiverId = `rcv-${randomBytes(10).toString('hex')}`;
    const secret = newSigningSecret();
    const { origin, href } = new URL(url);
    const data = { receiverId, name, origin, format, kinds: [...new Set(kinds)], by: actorOf(caller) };
    return this.database.transaction(async (tx) => {
      // One stream for all receivers, whose lock makes the count below exact.
      await this.journal.record(tx, [{ type: 'outlay.receiver.registered.v1', data, stream: 'receivers' }]);
      if ((await readReceivers(tx)).length > MAX_RECEIVERS)
        throw Problem.conflict(`There are ${MAX_RECEIVERS} receivers already. Remove one first.`);
      await tx.query('INSERT INTO receiver_secrets VALUES ($1, $2, $3)', [receiverId, href, secret]);
      return { ...(await requireReceiver(tx, receiverId)), secret: format === 'webhook' ? secret : null };
    });
  }

  remove(receiverId: string, caller: Caller): Promise<Receiver> {
    return this.database.transaction(async (tx) => {
      const receiver = await requireReceiver(tx, receiverId);
      const data = { receiverId, by: actorOf(caller) };
      await this.journal.record(tx, [{ type: 'outlay.receiver.removed.v1', data, stream: 'receivers' }]);
      return receiver;
    });
  }

  async test(receiverId: string): Promise<Delivery | undefined> {
    await requireReceiver(this.database, receiverId);
    const queued = {
      receiverId,
      subject: randomUUID(),
      occurredAt: new Date().toISOString(),
      notice: TEST_NOTICE,
    };
    const [delivery] = await this.deliveries.add(this.database, [queued]);
    this.courier.wake();
    return delivery;
  }
}
