import { z } from 'zod';
import { causeOf } from '#eventing';
import { egress } from '../egress/egress.js';

const TIMEOUT_MS = 5_000;
const TokenReply = z.object({ access_token: z.string().min(1), expires_in: z.coerce.number().catch(60) });

export interface OAuthClient {
  readonly url: string;
  readonly id: string;
  readonly secret: string;
  readonly scope: string | undefined;
}

/** kafkajs retries what is marked so, and the probes then take it for an outage and not for a wrong setting. */
const failure = (reason: string, retriable: boolean): Error =>
  Object.assign(new Error(`OUTLAY_KAFKA_OAUTH_URL gave no token: ${reason}`), { retriable });

async function requestToken({ url, id, secret, scope }: OAuthClient): Promise<z.infer<typeof TokenReply>> {
  const basic = Buffer.from(`${encodeURIComponent(id)}:${encodeURIComponent(secret)}`).toString('base64');
  const { status, text } = await egress
    .request(url, {
      method: 'POST',
      headers: { authorization: `Basic ${basic}`, 'content-type': 'application/x-www-form-urlencoded' },
      body: new URLSearchParams({ grant_type: 'client_credentials', ...(scope ? { scope } : {}) }).toString(),
      signal: AbortSignal.timeout(TIMEOUT_MS),
    })
    .then(async ({ statusCode, body }) => ({ status: statusCode, text: await body.text() }))
    .catch((error: unknown) => Promise.reject(failure(causeOf(error), true)));
  if (status !== 200) throw failure(`it answered ${status}`, status >= 500 || status === 429);
  try {
    return TokenReply.parse(JSON.parse(text));
  } catch {
    throw failure('its answer has no access_token', false);
  }
}

/** Tokens by the client credentials grant. Connections are opened every few seconds, so one serves for half of its life. */
export function clientCredentialTokens(client: OAuthClient): () => Promise<string> {
  let current: Promise<string>;
  let renewAt = 0;
  return () => {
    if (Date.now() < renewAt) return current;
    renewAt = Infinity;
    current = requestToken(client).then(({ access_token: token, expires_in: lifeSeconds }) => {
      renewAt = Date.now() + (1_000 * lifeSeconds) / 2;
      return token;
    });
    current.catch(() => (renewAt = 0));
    return current;
  };
}
