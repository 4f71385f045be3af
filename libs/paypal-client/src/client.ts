import { hash } from 'node:crypto';
import { z } from 'zod';
import { replyOf, type Reply } from './replies.js';
import {
  BalancesReply,
  SEARCH_LIMITS,
  SearchReply,
  WebhookEventsReply,
  type Balances,
  type SearchPage,
  type SearchQuery,
  type WebhookEventPage,
  type WebhookEventQuery,
} from './reports.js';
import { pathSegment, type PayPalRequest } from './requests.js';
import {
  CaptureReply,
  OrderReply,
  PayoutBatchReply,
  PayoutItemReply,
  PayerReply,
  RefundReply,
  SaleReply,
  type Payer,
  type Sale,
  type Movement,
  type Order,
  type PayoutBatch,
} from './resources.js';
import type { PayPalConnection } from './settings.js';
import { TokenSource, type Grant } from './token.js';
import { Transport, type HttpRequest } from './transport.js';
import { WebhooksReply, type Webhook } from './webhooks.js';

const EVENTS_PATH = '/v1/notifications/webhooks-events';
const EVENTS_PER_PAGE = 100;
const PAYOUT_ITEMS_PER_PAGE = 1_000;
const JSON_BODY = { 'content-type': 'application/json' };

const toSeconds = (date: Date): string => `${date.toISOString().slice(0, 19)}Z`;
const withQuery = (path: string, query: string | Record<string, string>): string =>
  `${path}?${new URLSearchParams(query).toString()}`;

/** PayPal's REST API for one app. It repeats a call only for a dead token; any other retry is the caller's decision. */
export class PayPalClient {
  private readonly transport: Transport;
  private readonly tokens: TokenSource;

  constructor(readonly connection: PayPalConnection) {
    this.transport = new Transport(connection);
    this.tokens = new TokenSource(this.transport, connection);
  }

  async authenticate(): Promise<Reply<Grant>> {
    const token = await this.tokens.get();
    return token.kind === 'ok' ? { kind: 'ok', value: { scopes: token.value.scopes } } : token;
  }

  /** Past `notAfter` (epoch milliseconds) a request is not written, and the reply is `deferred`. */
  sendPayout(request: PayPalRequest, notAfter?: number): Promise<Reply<PayoutBatch>> {
    // A batch id may be tried with other items. The header then differs, so a 2xx is never the replay of another request.
    const requestId = `${request.requestId}-${hash('sha256', request.body).slice(0, 16)}`;
    return this.send({ ...request, requestId }, PayoutBatchReply, notAfter);
  }

  /** Creates or captures an order. */
  sendOrder(request: PayPalRequest, notAfter?: number): Promise<Reply<Order>> {
    return this.send(request, OrderReply, notAfter);
  }

  sendRefund(request: PayPalRequest, notAfter?: number): Promise<Reply<Movement>> {
    return this.send(request, RefundReply, notAfter);
  }

  readPayoutBatch(id: string, page = 1): Promise<Reply<PayoutBatch>> {
    const query = { page: String(page), page_size: String(PAYOUT_ITEMS_PER_PAGE), total_required: 'true' };
    return this.read(withQuery(`/v1/payments/payouts/${pathSegment(id)}`, query), PayoutBatchReply);
  }

  readPayoutItem(id: string): Promise<Reply<Movement>> {
    return this.read(`/v1/payments/payouts-item/${pathSegment(id)}`, PayoutItemReply);
  }

  /** PayPal takes back only an item that is unclaimed. */
  cancelPayoutItem(id: string): Promise<Reply<Movement>> {
    const path = `/v1/payments/payouts-item/${pathSegment(id)}/cancel`;
    return this.call({ method: 'POST', path, headers: JSON_BODY }, PayoutItemReply);
  }

  readOrder(id: string): Promise<Reply<Order>> {
    return this.read(`/v2/checkout/orders/${pathSegment(id)}`, OrderReply);
  }

  readCapture(id: string): Promise<Reply<Movement>> {
    return this.read(`/v2/payments/captures/${pathSegment(id)}`, CaptureReply);
  }

  readSale(captureId: string): Promise<Reply<Sale>> {
    return this.read(`/v2/payments/captures/${pathSegment(captureId)}`, SaleReply);
  }

  readPayer(orderId: string): Promise<Reply<Payer | undefined>> {
    return this.read(`/v2/checkout/orders/${pathSegment(orderId)}`, PayerReply);
  }

  readRefund(id: string): Promise<Reply<Movement>> {
    return this.read(`/v2/payments/refunds/${pathSegment(id)}`, RefundReply);
  }

  searchTransactions(query: SearchQuery): Promise<Reply<SearchPage>> {
    const path = withQuery('/v1/reporting/transactions', {
      start_date: toSeconds(query.from),
      end_date: toSeconds(query.to),
      fields: 'all',
      balance_affecting_records_only: 'Y',
      page_size: String(query.pageSize ?? SEARCH_LIMITS.pageSize),
      page: String(query.page ?? 1),
    });
    return this.read(path, SearchReply);
  }

  readBalances(asOf?: Date): Promise<Reply<Balances>> {
    const path = '/v1/reporting/balances';
    return this.read(asOf ? withQuery(path, { as_of_time: toSeconds(asOf) }) : path, BalancesReply);
  }

  listWebhooks(): Promise<Reply<Webhook[]>> {
    return this.read('/v1/notifications/webhooks', WebhooksReply);
  }

  /** Only this app's events: another app of the same account has a list of its own. */
  listWebhookEvents({ from, to, cursor }: WebhookEventQuery): Promise<Reply<WebhookEventPage>> {
    const first = {
      start_time: toSeconds(from),
      end_time: toSeconds(to),
      page_size: String(EVENTS_PER_PAGE),
    };
    return this.read(withQuery(EVENTS_PATH, cursor ?? first), WebhookEventsReply);
  }

  /** Breaks off the calls in flight, whose replies are then `unknown`. */
  close(): Promise<void> {
    return this.transport.close();
  }

  private send<Value>(
    { path, requestId, body }: PayPalRequest,
    schema: z.ZodType<Value>,
    notAfter?: number,
  ): Promise<Reply<Value>> {
    const headers = { ...JSON_BODY, 'paypal-request-id': requestId, prefer: 'return=representation' };
    return this.call({ method: 'POST', path, headers, body, notAfter }, schema);
  }

  private read<Value>(path: string, schema: z.ZodType<Value>): Promise<Reply<Value>> {
    return this.call({ method: 'GET', path, headers: {} }, schema);
  }

  private async call<Value>(
    request: HttpRequest,
    schema: z.ZodType<Value>,
    mayRenew = true,
  ): Promise<Reply<Value>> {
    const token = await this.tokens.get();
    if (token.kind !== 'ok') return { kind: 'deferred', detail: `No access token. ${token.detail}` };
    const headers = { ...request.headers, authorization: `Bearer ${token.value.value}` };
    const reply = replyOf(await this.transport.exchange({ ...request, headers }), schema);
    if (reply.kind !== 'refused' || reply.status !== 401) return reply;
    if (!mayRenew) return { kind: 'deferred', detail: reply.detail };
    this.tokens.discard(token.value);
    return this.call(request, schema, false);
  }
}
