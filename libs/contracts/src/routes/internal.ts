import { z } from 'zod';
import { Fill, Seq } from '../api/holes.js';
import { InlineSession } from '../api/inline-checks.js';
import { Resolution } from '../api/resolution.js';
import { RevocationNotice } from '../api/revocations.js';
import { SentQuery, StopCursor, StopUpdate } from '../api/stop-updates.js';
import { StopSubject } from '../api/stops.js';
import { PAYMENT_STATUSES } from '../payment-status.js';
import { TOPICS } from '../topics.js';
import { Instant } from '../values.js';
import { mcp } from './access.js';
import { CloseDto, NoteDto } from './dtos.js';
import { payments, resolutions } from './payments.js';
import { closes } from './reconciliation.js';
import type { RouteDefinition } from './route.js';

const OK = { 200: null };
const CREATED = { 201: null };
const Status = z.enum(PAYMENT_STATUSES).optional();

/** What only the gateway calls. */
export const INTERNAL_ROUTES = {
  listHoles: { method: 'GET', path: '/internal/holes', roles: 'public', replies: OK },
  publishedEvents: {
    method: 'GET',
    path: '/internal/events',
    roles: 'public',
    query: z.object({ topic: z.enum(TOPICS), after: Seq }),
    replies: OK,
  },
  fillHole: { method: 'POST', path: '/internal/holes/fill', roles: 'public', body: Fill, replies: OK },
  /** Each proposal in the batch names its own caller. */
  decide: { method: 'POST', path: '/internal/decisions', roles: 'public', replies: CREATED },
  checkInline: {
    method: 'POST',
    path: '/internal/inline-checks',
    roles: mcp.exchange.roles,
    body: InlineSession,
    replies: CREATED,
  },
  /** `since` is the status that the caller last saw, if that was before this request. */
  awaitPayment: { ...payments.get, query: payments.get.query.extend({ since: Status }) },
  noteRevocation: {
    method: 'POST',
    path: '/internal/revocations',
    roles: 'public',
    body: RevocationNotice,
    replies: OK,
  },
  endHoldsOfKey: {
    method: 'POST',
    path: '/internal/revocations/:id/end-holds',
    roles: 'public',
    body: z.object({ since: Instant }),
    replies: OK,
  },
  stopPage: { method: 'POST', path: '/internal/stops/page', roles: 'public', body: StopCursor, replies: OK },
  /** The payments that a stop covers, and those in its scope that PayPal has. */
  coveredPayments: {
    method: 'POST',
    path: '/internal/stops/covered',
    roles: 'public',
    body: StopSubject,
    replies: OK,
  },
  /** It waits a few seconds at most. */
  stopDurability: {
    method: 'POST',
    path: '/internal/stops/durability',
    roles: 'public',
    body: StopSubject,
    replies: OK,
  },
  stopsRead: { method: 'GET', path: '/internal/stops/read', roles: 'public', replies: OK },
  updateStops: {
    method: 'POST',
    path: '/internal/stops/read',
    roles: 'public',
    body: StopUpdate,
    replies: OK,
  },
  /** It answers once no call for these payments can still be on its way to PayPal unrecorded. */
  sentPayments: {
    method: 'POST',
    path: '/internal/stops/sent',
    roles: 'public',
    body: SentQuery,
    replies: OK,
  },
  ap2Keys: { method: 'GET', path: '/internal/ap2/keys', roles: 'public', replies: OK },
  capture: { ...payments.capture, path: '/internal/captures/:id' },
  refundsOfCapture: { ...payments.capture, path: '/internal/captures/:id/refunds' },
  approval: {
    method: 'GET',
    path: '/internal/payments/:id/approval',
    roles: payments.cancel.roles,
    replies: OK,
  },
  resolve: {
    method: 'POST',
    path: '/internal/payments/:id/resolve',
    roles: resolutions.resolve.roles,
    body: z.object({ approval: z.string(), resolution: Resolution }),
    replies: OK,
  },
  withdrawHold: { ...payments.cancel, roles: ['agent'] },
  cancelPayout: {
    method: 'POST',
    path: '/internal/payments/:id/cancel',
    roles: payments.cancel.roles,
    body: NoteDto.extend({ approval: z.string() }),
    replies: OK,
  },
  listWebhookEvents: {
    method: 'GET',
    path: '/internal/webhook-events',
    roles: 'public',
    query: z.object({ from: Instant, to: Instant, cursor: z.string().max(2_000).optional() }),
    replies: OK,
  },
  /** The gateway narrows the answer to what its caller may see. */
  trace: {
    method: 'GET',
    path: '/internal/trace/:reference',
    roles: 'public',
    query: z.object({ status: Status }),
    replies: OK,
  },
  close: { ...closes.close, path: '/internal/closes', body: CloseDto.extend({ checkpoint: z.string() }) },
  webhooksChecked: { method: 'GET', path: '/internal/webhooks/checked', roles: 'public', replies: OK },
  noteWebhooksChecked: {
    method: 'POST',
    path: '/internal/webhooks/checked',
    roles: 'public',
    body: z.object({ until: Instant }),
    replies: CREATED,
  },
  matchedPayments: { method: 'GET', path: '/internal/matches/:reference', roles: 'public', replies: OK },
  takeListedEvent: {
    method: 'POST',
    path: '/internal/webhooks/listed',
    roles: 'public',
    body: z.object({ event: z.unknown() }),
    replies: CREATED,
  },
  missingWebhooks: {
    method: 'POST',
    path: '/internal/webhooks/missing',
    roles: 'public',
    body: z.object({ ids: z.array(z.string()) }),
    replies: CREATED,
  },
} satisfies Record<string, RouteDefinition>;
