import { Readable } from 'node:stream';
import { Inject, Injectable, type OnApplicationShutdown } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { Pool, type Dispatcher } from 'undici';
import { pathOf, withParameters, withQuery, type Call as ApiCall, type Query } from '#api';
import { LIMITS, SLOW, sourceOf, type Caller, type ProblemBody, type Upstream } from '#contracts';
import type { Endpoint } from '#contracts/endpoints';
import { causeOf } from '#eventing';
import {
  CALLER_HEADER,
  ClockWorker,
  encodeCaller,
  InternalTokenSource,
  Logger,
  Problem,
  SETTINGS,
} from '#service';
import type { GatewaySettings } from '../settings.js';

export interface Call {
  readonly method: 'GET' | 'POST' | 'DELETE';
  readonly path: string;
  readonly caller?: Caller | undefined;
  /** Bytes and streams are sent as they are, anything else as JSON. */
  readonly body?: unknown;
  readonly idempotencyKey?: string | undefined;
  /** Whether sending it twice is harmless. A GET always is. */
  readonly repeatable?: boolean;
  /** The route answers a denial with 403 and a `verdict`, which is then a result and no problem. */
  readonly mayDeny?: boolean;
  readonly timeoutMs?: number;
  /** Closes the connection to the service, which so learns that nobody waits any more. */
  readonly signal?: AbortSignal;
  /** Nobody waits for it, so its failure is not logged, and it takes no turn from the calls that spread the load. */
  readonly isPoll?: boolean;
}

interface RouteCall extends Omit<Call, 'method' | 'path'> {
  readonly parameters?: Readonly<Record<string, string>>;
  readonly query?: Query;
}

interface Destination {
  readonly pools: readonly Pool[];
  readonly token: InternalTokenSource;
  turn: number;
}

const DEFAULT_TIMEOUT_MS = (LIMITS.waitSeconds + 15) * 1_000;
const PASSED_BACK = [
  'content-type',
  'content-disposition',
  'content-length',
  'content-security-policy',
  'x-content-type-options',
  'retry-after',
  'idempotent-replayed',
  'outlay-verdict',
  'outlay-gaps',
  'outlay-unknown-fees',
  'outlay-file-only-rows',
  'outlay-balance',
  'outlay-balance-differences',
  'outlay-rows',
  'outlay-suspense-rows',
  'outlay-accounts-version',
];
const NEVER_SENT = ['ECONNREFUSED', 'ENOTFOUND', 'EHOSTUNREACH', 'UND_ERR_CONNECT_TIMEOUT'];

/** The gateway's calls to the four services. */
@Injectable()
export class UpstreamsService implements OnApplicationShutdown {
  private readonly destinations: Readonly<Record<Upstream, Destination>>;

  constructor(
    @Inject(SETTINGS) settings: GatewaySettings,
    private readonly logger: Logger,
    clock: ClockWorker,
  ) {
    const destination = (service: Upstream, urls: readonly string[]): Destination => ({
      // Connections are renewed, so that replicas added behind one address get their share.
      pools: urls.map(
        (url) => new Pool(url, { connectTimeout: 3_000, keepAliveMaxTimeout: 30_000, clientTtl: 60_000 }),
      ),
      token: new InternalTokenSource(
        sourceOf(settings.deployment, service),
        settings.signingKey,
        () => clock.readings()[1],
      ),
      turn: 0,
    });
    this.destinations = {
      'mandate-policy': destination('mandate-policy', settings.policyUrls),
      'payment-executor': destination('payment-executor', settings.executorUrls),
      ledger: destination('ledger', settings.ledgerUrls),
      reconciliation: destination('reconciliation', settings.reconciliationUrls),
    };
  }

  /** The service's JSON answer. A problem that it answers is thrown. */
  async call<Result>(service: Upstream, call: Call): Promise<Result> {
    return JSON.parse(await this.text(service, call)) as Result;
  }

  /** As `call`, to a route of the contracts. */
  ask<Result>(
    service: Upstream,
    route: Endpoint,
    { parameters = {}, query, ...call }: RouteCall = {},
  ): Promise<Result> {
    const path = withQuery(withParameters(route.path, parameters), query);
    return this.call(service, { method: route.method, path, timeoutMs: route.timeoutMs, ...call });
  }

  /** A call of the public API that `mandate-policy` answers. */
  askPolicy<Reply>(call: ApiCall<Reply>, extras: Partial<Call>): Promise<Reply> {
    return this.call('mandate-policy', { ...call, path: pathOf(call), ...extras });
  }

  async text(service: Upstream, call: Call): Promise<string> {
    return (await this.bytes(service, call)).toString();
  }

  async bytes(service: Upstream, call: Call): Promise<Buffer> {
    const response = await this.send(service, call);
    try {
      const bytes = Buffer.from(await response.body.arrayBuffer());
      if (response.statusCode < 400) return bytes;
      const refusal = JSON.parse(bytes.toString()) as ProblemBody;
      if (call.mayDeny && 'verdict' in refusal) return bytes;
      throw Problem.from(refusal);
    } catch (error) {
      throw error instanceof Problem ? error : this.unreachable(service, call, error);
    }
  }

  /** Passes the request on under its own path, and streams the answer back. No header goes along unless named. */
  async forward(
    service: Upstream,
    request: FastifyRequest,
    reply: FastifyReply,
    extras: Partial<Call> = {},
  ): Promise<void> {
    const { method, url: path, caller, body } = request;
    const response = await this.send(service, {
      method: method === 'HEAD' ? 'GET' : (method as Call['method']),
      path,
      caller,
      body,
      ...extras,
    });
    for (const name of PASSED_BACK)
      if (response.headers[name] !== undefined) reply.header(name, response.headers[name]);
    await reply.code(response.statusCode).send(response.body);
  }

  /** As `forward`, for a route in `streamedRoutes`. */
  forwardStream(
    service: Upstream,
    request: FastifyRequest,
    reply: FastifyReply,
    extras: Partial<Call>,
  ): Promise<void> {
    // An early refusal ends the upstream's copy. The caller's connection must outlive that, to hear it.
    const body = Readable.from(request.raw.iterator({ destroyOnReturn: false }), { objectMode: false });
    body.once('close', () => request.raw.resume());
    return this.forward(service, request, reply, { body, ...SLOW, ...extras });
  }

  /** Tries each replica, and one again, for as long as that cannot do the work twice. */
  private async send(service: Upstream, call: Call): Promise<Dispatcher.ResponseData> {
    const destination = this.destinations[service];
    const { method, path, caller, body, timeoutMs = DEFAULT_TIMEOUT_MS } = call;
    const streamed = body instanceof Readable;
    const repeatable = call.repeatable ?? method === 'GET';
    const options = {
      method,
      path,
      headers: {
        authorization: destination.token.authorization(),
        [CALLER_HEADER]: caller && encodeCaller(caller),
        'idempotency-key': call.idempotencyKey && encodeURIComponent(call.idempotencyKey.toWellFormed()),
      },
      body: body === undefined || streamed || Buffer.isBuffer(body) ? body : JSON.stringify(body),
      headersTimeout: timeoutMs,
      signal: call.signal,
    };
    const first = call.isPoll ? destination.turn : destination.turn++;
    for (let attempt = 0; ; attempt++) {
      const last = streamed || attempt === destination.pools.length;
      try {
        const response = await (
          destination.pools[(first + attempt) % destination.pools.length] as Pool
        ).request(options);
        if (response.statusCode === 401) {
          await response.body.dump();
          throw new Error("It does not trust the gateway's key; check OUTLAY_TRUSTED_KEYS and the clocks");
        }
        if (response.statusCode !== 503 || last || !repeatable) return response;
        await response.body.dump();
      } catch (error) {
        call.signal?.throwIfAborted();
        if (last || !(repeatable || NEVER_SENT.includes((error as { code?: string }).code ?? '')))
          throw this.unreachable(service, call, error);
      }
    }
  }

  private unreachable(service: Upstream, { isPoll }: Call, error: unknown): Problem {
    if (!isPoll) this.logger.warn({ upstream: service, cause: causeOf(error) }, 'A service did not answer');
    return Problem.unavailable(
      `${service} did not answer, and may or may not have acted. Send the same request again.`,
    );
  }

  async onApplicationShutdown(): Promise<void> {
    await Promise.all(
      Object.values(this.destinations).flatMap(({ pools }) => pools.map((pool) => pool.destroy())),
    );
  }
}
