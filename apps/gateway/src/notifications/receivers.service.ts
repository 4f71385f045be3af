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
  type NotificationKind,
} from '#contracts';
import {
  Database,
  hasRows,
  EventStore,
  readEvents,
  type Sql,
  type StoredEvent,
  type Transaction,
} from '#eventing';
import { Problem, SETTINGS } from '#service';
import { canonicalJson, sha256Hex } from '#signing';
import type { GatewaySettings } from '../settings.js';
import { UpstreamsService } from '../upstreams/upstreams.service.js';
import { NotificationSender } from './notification-sender.js';
import { trackHold, type TimedTrigger } from './open-holds.js';
import { ALL_AGENTS, readFeed } from './payment-feed.worker.js';
import { DeliveriesRepository } from './deliveries.repository.js';
import { newSigningSecret } from './formats.js';
import { objectionTo } from './hosts.js';
import { triggerOf, TEST_NOTICE } from './notice.js';
import { runTriggersOf } from './run-notices.js';

const MAX_RECEIVERS = 50;

async function readReceivers(sql: Sql): Promise<Receiver[]> {
  const rows = await sql.query<Omit<Receiver, 'createdAt'> & { createdAt: Date }>(
    'SELECT id, name, origin, format, kinds, agents, created_at AS "createdAt" FROM receivers ORDER BY created_at, id',
  );
  return rows.map((row) => ({
    ...row,
    agents: row.agents ?? undefined,
    createdAt: row.createdAt.toISOString(),
  }));
}

async function requireReceiver(sql: Sql, id: string): Promise<Receiver> {
  const receiver = (await readReceivers(sql)).find((each) => each.id === id);
  if (!receiver)
    throw Problem.notFound('There is no receiver with this id. GET /v1/notifications/receivers lists them.');
  return receiver;
}

/** A removed receiver's id is never given again: a rebuild would replay the removal on its successor's secret. */
async function receiverIdFor(sql: Sql, caller: Caller, key: string | undefined): Promise<string> {
  if (key === undefined) return `rcv-${randomBytes(10).toString('hex')}`;
  const removals = await readEvents(sql, ['receivers'], 'receiver.removed');
  const removed = new Set(removals.map(({ data }) => data.receiverId));
  const idFrom = (...parts: string[]): string => `rcv-${sha256Hex(canonicalJson(parts)).slice(0, 20)}`;
  let id = idFrom(caller.id, key);
  while (removed.has(id)) id = idFrom(id);
  return id;
}

/** The receiver that an earlier sending of this request added. */
async function addedBefore(sql: Sql, id: string, request: ReceiverRequest): Promise<NewReceiver | undefined> {
  const receiver = (await readReceivers(sql)).find((each) => each.id === id);
  if (!receiver) return undefined;
  const [stored] = await sql.query<{ url: string; secret: string }>(
    'SELECT url, secret FROM receiver_secrets WHERE id = $1',
    [id],
  );
  const gist = ({ name, format, kinds, agents }: Receiver | ReceiverRequest): string =>
    JSON.stringify([name, format, [...new Set(kinds)], agents]);
  if (stored?.url !== new URL(request.url).href || gist(receiver) !== gist(request))
    throw Problem.conflict(
      `An earlier attempt added the receiver ${JSON.stringify(receiver.name)}, with other details. Remove it if it is not wanted.`,
    );
  return { ...receiver, secret: receiver.format === 'webhook' ? stored.secret : null };
}

/** Who is told about what. */
@Injectable()
export class ReceiversService {
  constructor(
    @Inject(SETTINGS) private readonly settings: GatewaySettings,
    private readonly database: Database,
    private readonly eventStore: EventStore,
    private readonly deliveries: DeliveriesRepository,
    private readonly sender: NotificationSender,
    private readonly upstreams: UpstreamsService,
  ) {}

  async notify(tx: Transaction, events: readonly StoredEvent[]): Promise<void> {
    const triggers: TimedTrigger[] = [];
    for (const { event } of events) {
      const trigger = (await trackHold(tx, event)) ?? triggerOf(event);
      for (const each of trigger ? [trigger] : runTriggersOf(event))
        triggers.push({ ...each, occurredAt: event.time });
    }
    await this.queue(tx, triggers);
  }

  /** Queues a delivery for each receiver that asked for its kind. */
  async queue(tx: Transaction, triggers: readonly TimedTrigger[]): Promise<void> {
    const receivers = await readReceivers(tx);
    const queued = triggers.flatMap((trigger) =>
      receivers
        // A rewind replays history, and nobody asked for what came before their receiver.
        .filter(
          ({ kinds, createdAt }) =>
            kinds.includes(trigger.kind) && Date.parse(createdAt) <= Date.parse(trigger.occurredAt),
        )
        .filter(({ agents }) => trigger.kind !== 'payment' || (agents?.includes(trigger.agent ?? '') ?? true))
        .map(({ id }) => ({ ...trigger, receiverId: id })),
    );
    if (queued.length === 0) return;
    await this.deliveries.add(tx, queued);
    tx.afterCommit(() => this.sender.wake());
  }

  async list(): Promise<ReceiverList> {
    return {
      items: await readReceivers(this.database),
      next: null,
      allowedHosts: this.settings.notificationHosts ?? [],
    };
  }

  async register(request: ReceiverRequest, caller: Caller): Promise<NewReceiver> {
    const { name, url, format, kinds, agents } = request;
    const objection = objectionTo(url, this.settings.notificationHosts ?? []);
    if (objection) throw Problem.invalidField('url', objection);
    if (agents && !kinds.includes('payment'))
      throw Problem.invalidField('agents', 'applies only to the kind payment');
    const feed = kinds.includes('payment') ? await readFeed(this.upstreams, 'latest') : undefined;
    const secret = newSigningSecret();
    const { origin, href } = new URL(url);
    const details = { name, origin, format, kinds: [...new Set(kinds)], agents, by: actorOf(caller) };
    return this.database.transaction(async (tx) => {
      // One stream for all receivers, whose lock makes the count below exact.
      await this.eventStore.lock(tx, ['receivers']);
      const receiverId = await receiverIdFor(tx, caller, request.idempotencyKey);
      const known = await addedBefore(tx, receiverId, request);
      if (known) return known;
      await this.eventStore.record(tx, [
        { type: 'receiver.registered', data: { receiverId, ...details }, stream: 'receivers' },
      ]);
      if ((await readReceivers(tx)).length > MAX_RECEIVERS)
        throw Problem.conflict(`There are ${MAX_RECEIVERS} receivers already. Remove one first.`);
      await tx.query('INSERT INTO receiver_secrets (id, url, secret) VALUES ($1, $2, $3)', [
        receiverId,
        href,
        secret,
      ]);
      if (feed)
        await tx.query(
          'INSERT INTO receiver_cursors (receiver_id, agent, next) SELECT DISTINCT $1, unnest($2::text[]), $3',
          [receiverId, agents ?? [ALL_AGENTS], feed.next],
        );
      return { ...(await requireReceiver(tx, receiverId)), secret: format === 'webhook' ? secret : null };
    });
  }

  remove(receiverId: string, caller: Caller): Promise<Receiver> {
    return this.database.transaction(async (tx) => {
      const receiver = await requireReceiver(tx, receiverId);
      const data = { receiverId, by: actorOf(caller) };
      await this.eventStore.record(tx, [{ type: 'receiver.removed', data, stream: 'receivers' }]);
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
    this.sender.wake();
    return delivery;
  }

  anyWants(kind: NotificationKind): Promise<boolean> {
    return hasRows(this.database, 'SELECT FROM receivers WHERE $1 = ANY(kinds) LIMIT 1', [kind]);
  }
}
