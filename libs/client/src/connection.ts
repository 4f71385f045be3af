import { setTimeout as sleep } from 'node:timers/promises';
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
    /** For a payment: it may have been decided. Pay again with this key to find out without paying twice. */
    readonly idempotencyKey: string | undefined,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

export interface Call {
  readonly method: 'GET' | 'POST';
  readonly path: string;
  readonly body?: object;
  readonly idempotencyKey?: string;
  readonly waitSeconds?: number;
  /** False where a second attempt could do the work twice. */
  readonly repeatable?: boolean;
  readonly signal?: AbortSignal | undefined;
}

type Attempt<Result> =
  | { readonly result: Result }
  | { readonly error: OutlayError; readonly retry: boolean; readonly afterMs: number };

const FIRST_PAUSE_MS = 200;
const LONGEST_PAUSE_MS = 10_000;

export class Connection {
  constructor(private readonly options: ClientOptions) {}

  async send<Result>(call: Call): Promise<Result> {
    for (let retries = 0; ; retries++) {
      const attempt = await this.attempt<Result>(call);
      if ('result' in attempt) return attempt.result;
      if (!attempt.retry || retries >= (this.options.retries ?? 6) || call.signal?.aborted)
        throw attempt.error;
      const pauseMs = Math.max(attempt.afterMs, FIRST_PAUSE_MS * 2 ** retries) * (1 + Math.random() / 2);
      await sleep(Math.min(pauseMs, LONGEST_PAUSE_MS), undefined, { signal: call.signal }).catch(() =>
        Promise.reject(attempt.error),
      );
    }
  }

  private async attempt<Result>(call: Call): Promise<Attempt<Result>> {
    const { idempotencyKey, repeatable = true } = call;
    const request = await this.requestFor(call).catch((cause: unknown) => {
      // An earlier attempt may have been decided, so the idempotency key must reach the caller here too.
      const message = 'The request could not be made. Check the url, the key and the idempotency key.';
      throw new OutlayError(message, undefined, idempotencyKey, { cause });
    });
    try {
      const timeout = AbortSignal.timeout(
        (this.options.timeoutMs ?? 30_000) + 1_000 * (call.waitSeconds ?? 0),
      );
      const response = await fetch(request, {
        signal: call.signal ? AbortSignal.any([call.signal, timeout]) : timeout,
      });
      const { status, headers } = response;
      const type = headers.get('content-type') ?? '';
      const text = await response.text();
      const body = /^application\/(problem\+)?json/.test(type) ? (JSON.parse(text) as object) : undefined;
      const isProblem = type.startsWith('application/problem+json');
      if (body && !isProblem && (response.ok || 'verdict' in body)) return { result: body as Result };
      const problem = isProblem ? (body as ProblemBody) : undefined;
      const error = new OutlayError(
        problem?.detail ?? `${this.options.url} answered ${status}.`,
        problem,
        idempotencyKey,
      );
      return {
        error,
        retry: status === 429 || (status >= 500 && repeatable),
        afterMs: 1_000 * (Number(headers.get('retry-after')) || 0),
      };
    } catch (cause) {
      return {
        error: new OutlayError(`${this.options.url} did not answer.`, undefined, idempotencyKey, { cause }),
        retry: repeatable,
        afterMs: 0,
      };
    }
  }

  private async requestFor({ method, path, body, idempotencyKey, waitSeconds }: Call): Promise<Request> {
    const { url, key } = this.options;
    return new Request(
      `${url.replace(/\/+$/, '')}${path}${waitSeconds ? `${path.includes('?') ? '&' : '?'}wait=${waitSeconds}` : ''}`,
      {
        method,
        redirect: 'manual',
        headers: {
          authorization: `Bearer ${typeof key === 'string' ? key : await key()}`,
          ...(body && { 'content-type': 'application/json' }),
          ...(idempotencyKey !== undefined && { 'idempotency-key': idempotencyKey }),
        },
        body: body && JSON.stringify(body),
      },
    );
  }
}
