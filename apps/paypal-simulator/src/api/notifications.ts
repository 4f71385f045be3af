import type { FastifyInstance, FastifyRequest } from 'fastify';
import { z } from 'zod';
import type { WebhookEvent } from '../books/records.js';
import type { Context } from '../context.js';
import type { IdRequest } from './calls.js';
import { notFound, parse } from './errors.js';
import { Time } from './reporting.js';
import { link } from './views.js';

const PATH = '/v1/notifications/webhooks-events';

const EventQuery = z.object({
  start_time: Time.optional(),
  end_time: Time.optional(),
  event_type: z.string().optional(),
  transaction_id: z.string().optional(),
  page_size: z.coerce.number().int().min(1).max(300).default(10),
  index_id: z.string().optional(),
});

/** Events belong to the app that spends. Another app of the same account sees none of them. */
function eventsFor(context: Context, request: FastifyRequest): ReadonlyMap<string, WebhookEvent> {
  return context.tokens.clientOf(request).canSpend ? context.books.journal.table('events') : new Map();
}

/** Newest first; the `next` link goes on after the last event shown. */
function listEvents(context: Context, request: FastifyRequest): object {
  const all = [...eventsFor(context, request).values()].reverse();
  const query = parse(EventQuery, request.query);
  const listedUntil = context.books.now() - context.books.settings.eventListLagSeconds * 1000;
  const matching = all
    .slice(all.findIndex(({ id }) => id === query.index_id) + 1)
    .filter(
      ({ createdAt, type, transactionId }) =>
        createdAt <= listedUntil &&
        createdAt >= (query.start_time ?? -Infinity) &&
        createdAt < (query.end_time ?? Infinity) + 1000 &&
        (query.event_type ?? type) === type &&
        (query.transaction_id ?? transactionId) === transactionId,
    );
  const page = matching.slice(0, query.page_size);
  const next = new URLSearchParams({
    ...(request.query as Record<string, string>),
    index_id: page.at(-1)?.id ?? '',
  });
  return {
    events: page.map(({ body }) => JSON.parse(body) as unknown),
    count: page.length,
    links: matching.length > page.length ? [link(context, 'next', `${PATH}?${next.toString()}`)] : [],
  };
}

export function notificationRoutes(app: FastifyInstance, context: Context): void {
  const eventOf = (request: IdRequest): WebhookEvent => {
    const event = eventsFor(context, request).get(request.params.id);
    if (!event) throw notFound();
    return event;
  };
  app.get('/v1/notifications/webhooks', (request) => ({
    webhooks: context.tokens.clientOf(request).canSpend ? context.webhooks.subscriptions() : [],
  }));
  app.get(PATH, (request) => listEvents(context, request));
  app.get(`${PATH}/:id`, (request: IdRequest, reply) =>
    reply.type('application/json').send(eventOf(request).body),
  );
  app.post(`${PATH}/:id/resend`, (request: IdRequest, reply) => {
    const event = eventOf(request);
    const fault = context.faults.take('resend')?.fault;
    if (fault === 'resend_refused') throw notFound();
    if (fault !== 'resend_lost') context.webhooks.resend(event);
    return reply.code(202).type('application/json').send(event.body);
  });
  app.get('/v1/notifications/certs/:id', async (request: IdRequest, reply) => {
    const { id, certificatePem } = await context.webhooks.identity();
    if (request.params.id !== id) throw notFound();
    return reply.type('application/x-pem-file').send(certificatePem);
  });
}
