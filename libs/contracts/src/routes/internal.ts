import { RunCover } from '../api/balance.js';
import { z } from 'zod';
import { Accounts, LAYOUTS } from '../api/books.js';
import { Fill, Seq } from '../api/holes.js';
import { InlineSession } from '../api/inline-checks.js';
import { Resolution } from '../api/resolution.js';
import { RevocationNotice } from '../api/revocations.js';
import { SentQuery, StopCursor, StopUpdate } from '../api/stop-updates.js';
import { StopSubject } from '../api/stops.js';
import { SignedDelivery } from '../api/webhooks.js';
import { PAYMENT_STATUSES } from '../payment-status.js';
import { TOPICS } from '../topics.js';
import { Instant } from '../values.js';
import { mcp } from './access.js';
import { CloseDto, NoteDto, RunApprovalDto } from './dtos.js';
import { SLOW, type Endpoint } from './endpoints.js';
import { payments, resolutions } from './payments.js';
import { period } from './fields.js';
import { closes, reconciliation } from './reconciliation.js';
import type { RouteDefinition } from './route.js';
import { runs } from './runs.js';

const OK = { 200: null };
const CREATED = { 201: null };
const Status = z.enum(PAYMENT_STATUSES).optional();

/** A route that the gateway calls on nobody's behalf. */
const open = (method: Endpoint['method'], path: string): RouteDefinition => ({
  method,
  path,
  roles: 'public',
  replies: OK,
});

/** What only the gateway calls. */
export const INTERNAL_ROUTES = {
  listHoles: open('GET', '/internal/holes'),
  publishedEvents: {
    ...open('GET', '/internal/events'),
    query: z.object({ topic: z.enum(TOPICS), after: Seq }),
  },
  fillHole: { ...open('POST', '/internal/holes/fill'), body: Fill },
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
  noteRevocation: { ...open('POST', '/internal/revocations'), body: RevocationNotice },
  endHoldsOfKey: {
    ...open('POST', '/internal/revocations/:id/end-holds'),
    body: z.object({ since: Instant }),
  },
  stopPage: { ...open('POST', '/internal/stops/page'), body: StopCursor },
  /** The payments that a stop covers, and those in its scope that PayPal has. */
  coveredPayments: { ...open('POST', '/internal/stops/covered'), body: StopSubject },
  /** It waits a few seconds at most. */
  stopDurability: { ...open('POST', '/internal/stops/durability'), body: StopSubject },
  stopsRead: open('GET', '/internal/stops/read'),
  updateStops: { ...open('POST', '/internal/stops/read'), body: StopUpdate },
  /** It answers once no call for these payments can still be on its way to PayPal unrecorded. */
  sentPayments: { ...open('POST', '/internal/stops/sent'), body: SentQuery },
  ap2Keys: open('GET', '/internal/ap2/keys'),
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
  /** For a payment that the executor has not heard of. */
  withdraw: payments.cancel,
  /** `cover` is what the gateway knows of PayPal's balance. */
  approveRun: { ...runs.approve, body: RunApprovalDto.extend({ cover: RunCover }) },
  /** Its body is an `AddressedRun`, which the gateway wrote itself. */
  createAddressedRun: {
    method: 'POST',
    path: '/internal/addressed-runs',
    roles: ['agent'],
    replies: OK,
    ...SLOW,
  },
  /** PayPal's clients ask for a page by its number. */
  runItemsFrom: {
    method: 'GET',
    path: '/internal/runs/:id/items',
    roles: runs.items.roles,
    query: z.object({ offset: z.coerce.number(), limit: z.coerce.number() }),
    replies: OK,
  },
  /** Frees the items of a run that has ended. A worker does so too, so this is only to wait for it. */
  freeRun: { ...runs.stop, path: '/internal/runs/:id/free' },
  cancelPayout: {
    method: 'POST',
    path: '/internal/payments/:id/cancel',
    roles: payments.cancel.roles,
    body: NoteDto.extend({ approval: z.string() }),
    replies: OK,
  },
  listWebhookEvents: {
    ...open('GET', '/internal/webhook-events'),
    query: z.object({ from: Instant, to: Instant, cursor: z.string().max(2_000).optional() }),
  },
  /** The gateway narrows the answer to what its caller may see. */
  trace: { ...open('GET', '/internal/trace/:reference'), query: z.object({ status: Status }) },
  close: { ...closes.close, path: '/internal/closes', body: CloseDto.extend({ checkpoint: z.string() }) },
  /** The journal in a layout. `groups` are those that the mapping's rules name. */
  books: {
    method: 'POST',
    path: '/internal/books',
    roles: reconciliation.journal.roles,
    body: z.object({
      ...period,
      layout: z.enum(LAYOUTS),
      currency: z.string().optional(),
      withDocuments: z.boolean(),
      accounts: Accounts,
      groups: z.array(z.object({ name: z.string(), payeeIds: z.array(z.string()) })),
    }),
    replies: OK,
  },
  rates: open('GET', '/internal/rates'),
  paypalEnvironment: open('GET', '/internal/paypal-environment'),
  paypalBalance: open('GET', '/internal/balance'),
  /** Of payments that were sent, it has those since `since`. */
  outflows: {
    ...open('GET', '/internal/outflows'),
    query: z.object({ since: Instant, exceptRunId: z.string().optional() }),
  },
  matchedPayments: open('GET', '/internal/matches/:reference'),
  takeDeliveries: { ...open('POST', '/internal/webhooks'), body: z.array(SignedDelivery) },
  /** The span of PayPal's event list that has yet to be compared with the stored webhooks. */
  uncheckedSpan: open('GET', '/internal/webhooks/unchecked'),
  /** Each event is JSON text, so that a strange one spoils no other. `checkedUntil` comes with the span's last page. */
  takeListedEvents: {
    ...open('POST', '/internal/webhooks/listed'),
    body: z.object({ events: z.array(z.string()), checkedUntil: Instant.optional() }),
  },
} satisfies Record<string, RouteDefinition>;
