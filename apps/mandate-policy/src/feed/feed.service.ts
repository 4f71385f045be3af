import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import {
  STATUS_AFTER,
  type Caller,
  type EventType,
  type OutlayEvent,
  type QueryOf,
  type ROUTES,
  type StatusChange,
  type StatusChanges,
} from '#contracts';
import {
  Database,
  hasType,
  parseStoredEvent,
  readPage,
  readWatermark,
  resumeAfter,
  type EventCursor,
} from '#eventing';
import { Batcher, Problem, Shutdown } from '#service';
import { isReadableBy, type PaymentEventType } from '#spending';
import { readDecidedPayments, type DecidedPayment } from '../payments/payment-view.js';
import { callerStream } from '../streams.js';

export type FeedQuery = QueryOf<typeof ROUTES.payments.events>;

const POLL_MS = 200;
const DEFAULT_ITEMS = 50;
const MAX_WAITERS = { caller: 100, all: 2_000 };
/** Once a page has held nothing that the caller may see, however few items it asked for. */
const SCAN_EVENTS = 200;
/** The other connections are left to decisions. */
const PAGES_AT_ONCE = 3;
const MAX_WAITING_PAGES = 2 * MAX_WAITERS.caller;
const CHANGING_TYPES = [...Object.keys(STATUS_AFTER), 'payment.booked'] as EventType[];

const BATCHES = 'SELECT seq FROM events WHERE seq > $1 ORDER BY seq';
/** Only those with an event in one of the agent's streams, so that nobody else's are unpacked. */
const BATCHES_OF_AGENT = `
  SELECT DISTINCT (SELECT min(seq) FROM events WHERE seq >= first.run) AS seq FROM (
    SELECT run FROM streams, LATERAL (
      SELECT seq AS run FROM stream_runs WHERE stream_number = number AND seq > $1 ORDER BY seq LIMIT ${SCAN_EVENTS}
    ) AS runs
    WHERE id = ANY(ARRAY(SELECT DISTINCT root_id FROM mandates WHERE agent = $2 AND task IS NULL) || $3::text)
    ORDER BY run LIMIT ${SCAN_EVENTS}
  ) AS first ORDER BY 1`;

interface PageRequest {
  readonly after: number;
  readonly through: number;
  readonly size: number;
  readonly query: FeedQuery;
  readonly caller: Caller;
}

interface FeedPage {
  readonly changes: readonly { readonly seq: number; readonly change: StatusChange }[];
  readonly readThrough: number;
}

const encode = ({ epoch, seq }: EventCursor): string => Buffer.from(`${epoch}.${seq}`).toString('base64url');

function decode(cursor: string): EventCursor {
  const [, epoch, seq] = /^(\d{1,15})\.(\d{1,15})$/.exec(Buffer.from(cursor, 'base64url').toString()) ?? [];
  if (seq === undefined)
    throw Problem.invalidField('cursor', 'must be the `next` of an earlier answer, or `latest`');
  return { epoch: Number(epoch), seq: Number(seq) };
}

function changeOf(
  event: OutlayEvent<PaymentEventType>,
  { row, decision }: DecidedPayment,
): StatusChange | undefined {
  const status = event.type === 'payment.booked' ? event.data.outcome.status : STATUS_AFTER[event.type];
  if (!status || row.repeat_positions?.includes(event.streamposition)) return undefined;
  const { data } = decision.event;
  const { currency, payee = null, invoice } = data.proposal;
  const { amount } = 'instruction' in data ? data.instruction : data.proposal;
  return {
    id: event.id,
    paymentId: row.id,
    status,
    at: event.time,
    position: event.streamposition,
    agent: row.agent,
    amount,
    currency,
    payee,
    invoice,
    runId: data.run?.id,
  };
}

/** Changes of status, straight from the event store, in the order in which they were stored. */
@Injectable()
export class FeedService {
  /** All who ask at one moment share one look at the database. */
  private readonly watermarks = new Batcher<void, EventCursor | undefined>({
    run: async (askers) =>
      Array<EventCursor | undefined>(askers.length).fill(await readWatermark(this.database)),
    maxBatch: Infinity,
  });
  /** Callers take turns, so that one who reads a long history holds up nobody. */
  private readonly pages = new Batcher<PageRequest, FeedPage>({
    run: (requests) => Promise.all(requests.map((request) => this.changesIn(request))),
    maxBatch: 1,
    concurrency: PAGES_AT_ONCE,
  });
  private readonly waiters: string[] = [];

  constructor(
    private readonly database: Database,
    private readonly shutdown: Shutdown,
  ) {}

  async read(query: FeedQuery, caller: Caller): Promise<StatusChanges> {
    if (this.pages.waitingIn(caller.name).jobs >= MAX_WAITING_PAGES) {
      const detail = 'Too many of your calls are reading events. Wait, then send the same request again.';
      throw Problem.tooManyRequests(detail);
    }
    const deadline = Date.now() + 1_000 * Number(query.wait ?? 0);
    let cursor = await this.startOf(query.cursor);
    const leave = Number(query.wait) > 0 ? this.enter(caller.name) : undefined;
    try {
      for (;;) {
        const watermark = await this.watermarks.submit();
        const read = watermark
          ? await this.between(await resumeAfter(this.database, cursor, watermark), watermark, query, caller)
          : { items: [], cursor };
        ({ cursor } = read);
        if (read.items.length > 0 || Date.now() >= deadline || this.shutdown.signal.aborted)
          return { items: read.items, next: encode(cursor) };
        await sleep(POLL_MS - (Date.now() % POLL_MS));
      }
    } finally {
      leave?.();
    }
  }

  private async startOf(cursor: string | undefined): Promise<EventCursor> {
    if (!cursor) return { epoch: 0, seq: 0 };
    const start = cursor === 'latest' ? await this.watermarks.submit() : decode(cursor);
    if (!start) throw Problem.unavailable('The database is busy. Send the same request again.');
    return start;
  }

  private enter(name: string): () => void {
    const { waiters } = this;
    const detail = 'Too many calls are waiting for events. Ask again without wait.';
    if (waiters.filter((each) => each === name).length >= MAX_WAITERS.caller)
      throw Problem.tooManyRequests(detail);
    if (waiters.length >= MAX_WAITERS.all) throw Problem.unavailable(detail);
    waiters.push(name);
    return () => void waiters.splice(waiters.indexOf(name), 1);
  }

  /** No items means that there are none up to the watermark. */
  private async between(
    from: number,
    watermark: EventCursor,
    query: FeedQuery,
    caller: Caller,
  ): Promise<{ items: StatusChange[]; cursor: EventCursor }> {
    const limit = Number(query.limit ?? DEFAULT_ITEMS);
    const { epoch, seq: through } = watermark;
    let after = from;
    for (let size = limit; after < through; size = Math.max(limit, SCAN_EVENTS)) {
      const { changes, readThrough } = await this.pages.submit(
        { after, through, size, query, caller },
        caller.name,
      );
      after = changes[limit - 1]?.seq ?? readThrough;
      if (changes.length > 0)
        return { items: changes.slice(0, limit).map(({ change }) => change), cursor: { epoch, seq: after } };
    }
    return { items: [], cursor: { epoch, seq: after } };
  }

  private async changesIn({ after, through, size, query, caller }: PageRequest): Promise<FeedPage> {
    const agent = caller.role === 'agent' ? caller.name : query.agent;
    const page = await (agent === undefined
      ? readPage(this.database, BATCHES, [after])
      : readPage(this.database, BATCHES_OF_AGENT, [after, agent, callerStream(agent)]));
    const read = page.flat();
    const rows = read
      .filter((entry) => entry.seq > after && entry.seq <= through && hasType(entry, CHANGING_TYPES))
      .slice(0, size);
    const events = rows.map(({ seq, message }) => ({
      seq,
      event: parseStoredEvent<PaymentEventType>(message).event,
    }));
    const payments = await readDecidedPayments(
      this.database,
      'id',
      events.map(({ event }) => event.data.paymentId),
    );
    const visible = payments.filter(
      (payment) =>
        isReadableBy(caller, payment.row) && (query.agent ?? payment.row.agent) === payment.row.agent,
    );
    const byId = new Map(visible.map((payment) => [payment.row.id, payment]));
    const changes = events.flatMap(({ seq, event }) => {
      const payment = byId.get(event.data.paymentId);
      const change = payment && changeOf(event, payment);
      return change ? [{ seq, change }] : [];
    });
    return {
      changes,
      readThrough: Math.min(through, (rows.length < size ? read : rows).at(-1)?.seq ?? through),
    };
  }
}
