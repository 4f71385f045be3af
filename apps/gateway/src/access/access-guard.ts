import { Injectable, type CanActivate, type ExecutionContext } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import { Problem } from '#service';
import { ROUTE_ROLES, type RouteSpec } from '../http/route.js';
import { KeyVerifier, unauthenticated } from './key-verifier.js';
import { OidcVerifier } from './oidc-verifier.js';
import { RateLimiter } from './rate-limiter.js';
import { KEY_PREFIX } from './secret.js';

/** Establishes the caller, and holds it to the route's roles and its rate. A route that names no roles admits nobody. */
@Injectable()
export class AccessGuard implements CanActivate {
  constructor(
    private readonly keys: KeyVerifier,
    private readonly oidc: OidcVerifier,
    private readonly rateLimiter: RateLimiter,
  ) {}

  async canActivate(context: ExecutionContext): Promise<boolean> {
    const roles =
      (Reflect.getMetadata(ROUTE_ROLES, context.getHandler()) as RouteSpec['roles'] | undefined) ?? [];
    if (roles === 'public') return true;
    const request = context.switchToHttp().getRequest<FastifyRequest>();
    const token = /^Bearer +(\S+)$/i.exec(request.headers.authorization ?? '')?.[1];
    if (token === undefined) throw unauthenticated('Send a key in the header "Authorization: Bearer <key>".');
    const caller = await (token.startsWith(KEY_PREFIX) ? this.keys : this.oidc).callerFor(token);
    this.rateLimiter.take(caller);
    if (!roles.includes(caller.role)) {
      throw new Problem(
        403,
        'forbidden',
        `This key has the role ${caller.role}. The route needs one of: ${roles.join(', ')}.`,
      );
    }
    request.caller = caller;
    return true;
  }
}
