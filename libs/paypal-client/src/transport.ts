import type { Dispatcher } from 'undici';
import { Egress, VERSION } from '#service';
import type { PayPalConnection } from './settings.js';

const MAX_REPLY_BYTES = 16 * 1024 * 1024;

const COMMON_HEADERS = { 'user-agent': `Outlay/${VERSION}`, accept: 'application/json' };

export interface HttpRequest {
  readonly method: 'GET' | 'POST';
  readonly path: string;
  readonly headers: Readonly<Record<string, string>>;
  readonly body?: string;
  /** The last instant at which the request may be written to a socket. */
  readonly notAfter?: number;
}

export type Exchange =
  | {
      readonly kind: 'answered';
      readonly status: number;
      readonly text: string;
      readonly retryAfter?: string;
    }
  | { readonly kind: 'broken'; readonly wasSent: boolean; readonly cause: string };

/** It uses undici's lowest level, because only there is it known whether a failed request was ever written. */
function exchangeHandler(
  request: HttpRequest,
  timeoutMs: number,
  finish: (exchange: Exchange) => void,
): Dispatcher.DispatchHandler {
  const chunks: Buffer[] = [];
  let head: { status: number; retryAfter?: string } = { status: 0 };
  let bytes = 0;
  let sending: Dispatcher.DispatchController | undefined;
  let isOverdue = false;
  const timer = setTimeout(() => {
    isOverdue = true;
    const error = new Error(`no answer within ${timeoutMs / 1000} s`);
    if (sending) sending.abort(error);
    else finish({ kind: 'broken', wasSent: false, cause: error.message });
  }, timeoutMs);
  return {
    onRequestStart(controller) {
      if (isOverdue || Date.now() > (request.notAfter ?? Infinity))
        controller.abort(new Error('it was too late to send'));
      else sending = controller;
    },
    onResponseStart(_controller, status, headers) {
      head = { status, retryAfter: headers['retry-after']?.toString() };
    },
    onResponseData(controller, chunk) {
      chunks.push(chunk);
      bytes += chunk.length;
      if (bytes > MAX_REPLY_BYTES) controller.abort(new Error(`the answer is over ${MAX_REPLY_BYTES} bytes`));
    },
    onResponseEnd() {
      clearTimeout(timer);
      finish({ kind: 'answered', ...head, text: Buffer.concat(chunks).toString() });
    },
    onResponseError(_controller, error: NodeJS.ErrnoException) {
      clearTimeout(timer);
      finish({
        kind: 'broken',
        wasSent: sending !== undefined,
        cause: error.message || (error.code ?? error.name),
      });
    },
  };
}

export class Transport {
  private readonly egress: Egress;
  private readonly origin: string;
  private readonly pathPrefix: string;

  constructor(private readonly connection: PayPalConnection) {
    const { origin, pathname } = new URL(connection.baseUrl);
    this.origin = origin;
    this.pathPrefix = pathname.replace(/\/+$/, '');
    this.egress = new Egress({ isDirect: connection.environment === 'simulator' });
  }

  exchange(request: HttpRequest): Promise<Exchange> {
    const { method, body } = request;
    const headers = { ...COMMON_HEADERS, ...request.headers };
    return new Promise((resolve) => {
      this.egress
        .dispatcherFor(this.origin)
        .dispatch(
          { origin: this.origin, path: this.pathPrefix + request.path, method, headers, body },
          exchangeHandler(request, this.connection.timeoutMs, resolve),
        );
    });
  }

  close(): Promise<void> {
    return this.egress.close();
  }
}
