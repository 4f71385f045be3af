import { z } from 'zod';
import { replyOf, type Reply } from './replies.js';
import type { PayPalConnection } from './settings.js';
import type { Transport } from './transport.js';

const RENEW_EARLY_MS = 5 * 60_000;
/** Asking for tokens too often earns a 429, so a failure is shared for a moment too. */
const FAILURE_KEPT_MS = 1_000;

const TokenReply = z.object({
  access_token: z.string().regex(/^[!-~]+$/),
  expires_in: z.coerce.number().positive(),
  scope: z.string().catch(''),
});

/** What an app's credentials are allowed to do. */
export interface Grant {
  readonly scopes: readonly string[];
}

export interface Token extends Grant {
  readonly value: string;
}

/** One token, and one request for it, shared by all calls. */
export class TokenSource {
  private current: Promise<Reply<Token>> | undefined;
  private currentValue: string | undefined;
  private renewAt = 0;

  constructor(
    private readonly transport: Transport,
    private readonly connection: PayPalConnection,
  ) {}

  get(): Promise<Reply<Token>> {
    if (this.current === undefined || Date.now() >= this.renewAt) {
      this.renewAt = Infinity;
      this.currentValue = undefined;
      this.current = this.request();
    }
    return this.current;
  }

  /** Only the first of many calls that a dead token failed causes a renewal. */
  discard(token: Token): void {
    if (token.value === this.currentValue) this.renewAt = 0;
  }

  private async request(): Promise<Reply<Token>> {
    const { clientId, clientSecret } = this.connection;
    const exchange = await this.transport.exchange({
      method: 'POST',
      path: '/v1/oauth2/token',
      headers: {
        authorization: `Basic ${Buffer.from(`${clientId}:${clientSecret}`).toString('base64')}`,
        'content-type': 'application/x-www-form-urlencoded',
      },
      body: 'grant_type=client_credentials',
    });
    const reply = replyOf(exchange, TokenReply);
    if (reply.kind !== 'ok') {
      this.renewAt = Date.now() + FAILURE_KEPT_MS;
      return reply;
    }
    const lifeMs = reply.value.expires_in * 1000;
    this.renewAt = Date.now() + lifeMs - Math.min(RENEW_EARLY_MS, lifeMs / 10);
    this.currentValue = reply.value.access_token;
    return { kind: 'ok', value: { value: this.currentValue, scopes: reply.value.scope.split(' ') } };
  }
}
