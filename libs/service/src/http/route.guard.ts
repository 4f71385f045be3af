import type { CanActivate, ExecutionContext } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import { parseWith, rolesOf, type Caller, type Role, type RouteDefinition } from '#contracts';
import { Problem, valid } from './problem.js';
import { bytesOf, callerOf, parseJsonBody } from './request.js';

export function forbiddenTo(caller: Caller, roles: readonly Role[]): Problem | undefined {
  const held = rolesOf(caller);
  if (held.some((role) => roles.includes(role))) return undefined;
  return Problem.forbidden(
    `This key has the ${held.length > 1 ? 'roles' : 'role'} ${held.join(', ')}. The route needs one of: ${roles.join(', ')}.`,
  );
}

/** The record names the role in which someone acted, which need not be their first. */
function admitted(caller: Caller, roles: readonly Role[]): Caller {
  const refusal = forbiddenTo(caller, roles);
  if (refusal) throw refusal;
  const role = rolesOf(caller).find((each) => roles.includes(each)) ?? caller.role;
  return role === caller.role ? caller : { ...caller, role };
}

/** Holds a request to its route's roles, query and body. A pipe would run only for what the handler takes as a parameter. */
export class RouteGuard implements CanActivate {
  constructor(private readonly route: RouteDefinition) {}

  canActivate(context: ExecutionContext): boolean {
    const request = context.switchToHttp().getRequest<FastifyRequest>();
    const { roles, query, body } = this.route;
    if (roles !== 'public') request.caller = admitted(callerOf(request), roles);
    if (query) request.query = valid(parseWith(query, request.query, 'query'));
    if (body) request.body = valid(parseWith(body, parseJsonBody(bytesOf(request))));
    return true;
  }
}
