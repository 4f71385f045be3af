import { setTimeout as sleep } from 'node:timers/promises';
import { CallError, send, type Call } from '#api';
import type { ProblemBody } from '#contracts';

export interface ClientOptions {
  readonly url: string;
  /** A key, or a function that gives the current JWT. */
  readonly key: string | (() => string | Promise<string>);
  /** Further attempts after a lost connection, a 429 or a 5xx; 6 by default. */
  readonly retries?: number;
  /** For one attempt, besides any wait for an outcome; 30,000 by default. */
  readonly timeoutMs?: number;
}

/** The request failed. A denial is not a failure, and is returned as a value. */
export class OutlayError extends Error {
  override readonly name = 'OutlayError';

  constructor(
    message: string,
    /** Undefined when the gateway did not answer. */
    readonly problem: ProblemBody | undefined,
    /** For a payment or a run: it may have been decided. Send it again with this key to find out without paying twice. */
    readonly idempotencyKey: string | undefined,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

interface Sending {
  /** False where a second attempt could do the work twice. */
  readonly repeatable?: boolean;
  readonly signal?: AbortSignal;
}

const FIRST_PAUSE_MS = 200;
const LONGEST_PAUSE_MS = 10_000;

export class Connection {
  constructor(private readonly options: ClientOptions) {}

  async send<Reply>(call: Call<Reply>, { repeatable = true, signal }: Sending = {}): Promise<Reply> {
    const { url, key, retries = 6, timeoutMs = 30_000 } = this.options;
    // An earlier attempt may have been decided, so every error carries it.
    const idempotencyKey = call.headers?.['Idempotency-Key'];
    for (let attempt = 0; ; attempt++) {
      try {
        return await send(call, { url, key: typeof key === 'string' ? key : await key(), timeoutMs, signal });
      } catch (cause) {
        if (!(cause instanceof CallError) || cause.facts.isUnsent) {
          const message = 'The request could not be made. Check the url, the key and the idempotency key.';
          throw new OutlayError(message, undefined, idempotencyKey, { cause });
        }
        const { status, facts } = cause;
        const error = new OutlayError(cause.message, facts.problem, idempotencyKey, { cause: cause.cause });
        const mayRetry = status === 429 || (repeatable && (status === 0 || status >= 500));
        if (!mayRetry || attempt >= retries) throw error;
        const pauseMs =
          Math.max(facts.retryAfterMs ?? 0, FIRST_PAUSE_MS * 2 ** attempt) * (1 + Math.random() / 2);
        await sleep(Math.min(pauseMs, LONGEST_PAUSE_MS), undefined, { signal }).catch(() =>
          Promise.reject(error),
        );
      }
    }
  }
}
