import { setTimeout as sleep } from 'node:timers/promises';
import {
  Inject,
  Injectable,
  NotFoundException,
  type CanActivate,
  type ExecutionContext,
  type OnModuleInit,
} from '@nestjs/common';
import { HttpAdapterHost, Reflector } from '@nestjs/core';
import type { FastifyInstance, FastifyRequest } from 'fastify';
import { LIMITS, paypalPathOf, ROUTES, type Caller, type RouteDefinition } from '#contracts';
import { Database } from '#eventing';
import { Problem, ROUTE_DEFINITION, SETTINGS, SMALL_BODY_BYTES } from '#service';
import type { GatewaySettings } from '../settings.js';
import { KeyVerifier, unauthenticated } from './key-verifier.js';
import { keysMadeBy } from './made-keys.js';
import { OidcVerifier } from './oidc-verifier.js';
import { mcpAudienceOf, mcpChallengeOf } from './protected-resource.js';
import { Pacer } from './pacer.js';
import { PayPalTokens } from './paypal-tokens.js';
import { RateLimiter } from './rate-limiter.js';
import { RevocationsService } from '../stops/revocations.service.js';
import { KEY_PREFIX } from './secret.js';

const mayBeLarge = ({ headers }: FastifyRequest): boolean =>
  Number(headers['content-length']) > SMALL_BODY_BYTES || headers['transfer-encoding'] !== undefined;

/** Establishes the caller and holds it to its rate. The route's own guard then checks its role. */
@Injectable()
export class AccessGuard implements CanActivate, OnModuleInit {
  private readonly largeBodies = new Pacer({ perSecond: LIMITS.bodyBytes, burst: 2 * LIMITS.bodyBytes });

  constructor(
    private readonly reflector: Reflector,
    private readonly host: HttpAdapterHost,
    private readonly keys: KeyVerifier,
    private readonly oidc: OidcVerifier,
    private readonly paypalTokens: PayPalTokens,
    private readonly rateLimiter: RateLimiter,
    private readonly database: Database,
    private readonly revocations: RevocationsService,
    @Inject(SETTINGS) private readonly settings: GatewaySettings,
  ) {}

  /** A guard runs once the body has been read. A large one is read only for a known caller, within that caller's share. */
  onModuleInit(): void {
    this.host.httpAdapter
      .getInstance<FastifyInstance>()
      .addHook('preParsing', (request, _reply, payload, next) => {
        if (!mayBeLarge(request) || request.routeOptions.url === ROUTES.webhooks.receive.path)
          return next(null, payload);
        if (request.is404) return next(new NotFoundException());
        this.admit(request).then(() => next(null, payload), next);
      });
  }

  async canActivate(context: ExecutionContext): Promise<boolean> {
    const route = this.reflector.get<RouteDefinition | undefined>(ROUTE_DEFINITION, context.getHandler());
    // A handler that names no roles admits nobody.
    if (!route) return false;
    if (route.roles === 'public') return true;
    const request = context.switchToHttp().getRequest<FastifyRequest>();
    await this.pace(request);
    await this.admit(request);
    // An approval must not overtake the revocation of the key that proposed the payment.
    if (route.path === ROUTES.payments.approve.path) await this.revocations.tellAll();
    return true;
  }

  /** Only a large body has its caller by now. The bound on the bodies that a caller has in memory bounds the wait. */
  private async pace({ caller, body }: FastifyRequest): Promise<void> {
    if (caller?.role !== 'agent' || !Buffer.isBuffer(body) || body.length <= SMALL_BODY_BYTES) return;
    const waitMs = this.largeBodies.book(caller.name, body.length, performance.now());
    if (waitMs) await sleep(waitMs, undefined, { ref: false });
  }

  private async admit(request: FastifyRequest): Promise<void> {
    // Checked again after a large body: its key may have been revoked while it trickled in.
    const caller = await (request.routeOptions.url === ROUTES.mcp.exchange.path
      ? this.mcpCallerOf(request)
      : this.callerOf(request));
    if (!request.caller) this.rateLimiter.take(caller);
    const madeKeys = this.settings.separateDuties ? await keysMadeBy(this.database, caller) : undefined;
    // Not a copy: the verifier knows a token's rule by this object.
    request.caller = Object.assign(caller, { madeKeys });
  }

  private async callerOf(request: FastifyRequest, resource?: string): Promise<Caller> {
    const token = paypalPathOf(request.routeOptions.url)
      ? (await this.paypalTokens.credentialsIn(request)).secret
      : /^Bearer +(\S+)$/i.exec(request.headers.authorization ?? '')?.[1];
    if (token === undefined) throw unauthenticated('Send a key in the header "Authorization: Bearer <key>".');
    return token.startsWith(KEY_PREFIX) ? this.keys.callerFor(token) : this.oidc.callerFor(token, resource);
  }

  private mcpCallerOf(request: FastifyRequest): Promise<Caller> {
    return this.callerOf(request, mcpAudienceOf(this.settings)).catch((error: unknown) => {
      if (!(error instanceof Problem) || error.status !== 401) throw error;
      throw new Problem(401, error.code, error.message, {
        challenge: mcpChallengeOf(request, this.settings),
      });
    });
  }
}
