import { randomBytes } from 'node:crypto';
import type { FastifyRequest } from 'fastify';
import type { Books } from '../books/books.js';
import type { SimulatorClient } from '../options.js';
import { Refusal, refusal } from './errors.js';

const READING = [
  'services/reporting/search/read',
  'services/reporting/balances/read',
  'services/applications/webhooks',
];
const REFUND = 'services/payments/refund';
const SPENDING = [
  'payments/payouts',
  'services/payments/payment',
  'services/payments/payment/authcapture',
  REFUND,
];
const MAX_LIVE_TOKENS = 10_000;

/** OAuth 2 client credentials. Tokens are not kept in the books, so a restart ends them. */
export class Tokens {
  private readonly live = new Map<string, { client: SimulatorClient; expiresAt: number }>();

  constructor(
    private readonly clients: readonly SimulatorClient[],
    private readonly books: Books,
  ) {}

  issue({ headers, body }: FastifyRequest): object {
    const basic = Buffer.from(headers.authorization?.replace(/^Basic /i, '') ?? '', 'base64').toString();
    const client = this.clients.find(({ id, secret }) => basic === `${id}:${secret}`);
    if (!client)
      throw new Refusal(401, { error: 'invalid_client', error_description: 'Unknown client id or secret' });
    if ((body as { grant_type?: unknown } | undefined)?.grant_type !== 'client_credentials') {
      throw new Refusal(400, {
        error: 'unsupported_grant_type',
        error_description: 'Use client_credentials',
      });
    }
    const token = `A21${randomBytes(32).toString('base64url')}`;
    const lifeSeconds = this.books.settings.tokenLifeSeconds;
    const [oldest = ''] = this.live.keys();
    if (this.live.size >= MAX_LIVE_TOKENS) this.live.delete(oldest);
    this.live.set(token, { client, expiresAt: this.books.now() + lifeSeconds * 1000 });
    return {
      scope: [...READING, ...(client.canSpend ? SPENDING : client.canRefund ? [REFUND] : [])]
        .map((path) => `https://uri.paypal.com/${path}`)
        .join(' '),
      access_token: token,
      token_type: 'Bearer',
      app_id: `APP-${client.id}`,
      expires_in: lifeSeconds,
      nonce: randomBytes(16).toString('base64url'),
    };
  }

  expireAll(): void {
    this.live.clear();
  }

  clientOf({ headers }: FastifyRequest): SimulatorClient {
    const token = this.live.get(headers.authorization?.replace(/^Bearer /i, '') ?? '');
    if (token && token.expiresAt > this.books.now()) return token.client;
    throw new Refusal(401, {
      error: 'invalid_token',
      error_description: 'The token is unknown or has expired',
    });
  }

  requireSpender(request: FastifyRequest): void {
    const { canSpend, canRefund } = this.clientOf(request);
    if (canSpend || (canRefund && request.url.includes('/refund'))) return;
    const name = request.url.startsWith('/v1/') ? 'AUTHORIZATION_ERROR' : 'NOT_AUTHORIZED';
    throw refusal(403, name, 'This app lacks the permission.', [{ issue: 'PERMISSION_DENIED' }]);
  }
}
