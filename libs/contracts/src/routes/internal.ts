import { z } from 'zod';
import { Fill, Seq } from '../api/holes.js';
import { InlineSession } from '../api/inline-checks.js';
import { ProposalDetails } from '../api/journal.js';
import { Resolution } from '../api/resolution.js';
import { PAYMENT_STATUSES } from '../payment-status.js';
import { TOPICS } from '../topics.js';
import { Instant } from '../values.js';
import { mcp } from './access.js';
import { CloseDto, NoteDto } from './dtos.js';
import { payments, resolutions } from './payments.js';
import { closes, reconciliation } from './reconciliation.js';
import type { RouteDefinition } from './route.js';

const OK = { 200: null };
const CREATED = { 201: null };
const Status = z.enum(PAYMENT_STATUSES).optional();

/** What only the gateway calls. Replicas of two releases serve each other during an upgrade, so these keep working too. */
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
  ap2Keys: { method: 'GET', path: '/internal/ap2/keys', roles: 'public', replies: OK },
  capture: { ...payments.capture, path: '/internal/captures/:id' },
  refundsOfCapture: { ...payments.capture, path: '/internal/captures/:id/refunds' },
  paymentText: { ...payments.text, path: '/internal/payments/:id/text' },
  approval: {
    method: 'GET',
    path: '/internal/payments/:id/approval',
    roles: resolutions.resolve.roles,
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
    roles: resolutions.resolve.roles,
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
  /** Only a gateway of release 1 calls it. */
  resendWebhookEvent: {
    method: 'POST',
    path: '/internal/webhook-events/:id/resend',
    roles: 'public',
    replies: { 202: null },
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
  /** Payments of the period that release 1 stored, and whose details `mandate-policy` must give for the journal. */
  paymentsWithoutDetails: {
    ...reconciliation.journal,
    path: '/internal/journal/missing',
    query: reconciliation.journal.query.extend({ after: z.string().optional() }),
  },
  readProposalDetails: {
    method: 'POST',
    path: '/internal/proposal-details',
    roles: reconciliation.journal.roles,
    body: z.object({ ids: z.array(z.string()) }),
    replies: OK,
  },
  addProposalDetails: {
    method: 'POST',
    path: '/internal/journal/missing',
    roles: reconciliation.journal.roles,
    body: z.object({ items: z.array(ProposalDetails) }),
    replies: OK,
  },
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
