import { Injectable, type CallHandler, type ExecutionContext, type NestInterceptor } from '@nestjs/common';
import { Reflector } from '@nestjs/core';
import type { FastifyRequest } from 'fastify';
import { from, lastValueFrom, type Observable } from 'rxjs';
import { INTERNAL_ROUTES, ROUTES, type RouteDefinition } from '#contracts';
import { ROUTE_DEFINITION } from '#service';
import { Turns } from './turns.js';

const AT_ONCE = 2;

/** These mostly wait without a connection, and have bounds of their own. */
const EXEMPT: readonly RouteDefinition[] = [
  INTERNAL_ROUTES.awaitPayment,
  INTERNAL_ROUTES.checkInline,
  INTERNAL_ROUTES.createAddressedRun,
  INTERNAL_ROUTES.freeRun,
  ROUTES.payments.events,
  ROUTES.runs.create,
  ROUTES.runs.retry,
];

/** Keeps one agent from filling the pool with slow reads, or with requests that wait for its own mandate's lock. */
@Injectable()
export class AgentTurnsInterceptor implements NestInterceptor {
  private readonly turns = new Turns(AT_ONCE);

  constructor(private readonly reflector: Reflector) {}

  intercept(context: ExecutionContext, next: CallHandler): Observable<unknown> {
    const caller = context.getType() === 'http' && context.switchToHttp().getRequest<FastifyRequest>().caller;
    if (!caller || caller.role !== 'agent') return next.handle();
    if (EXEMPT.includes(this.reflector.get(ROUTE_DEFINITION, context.getHandler()))) return next.handle();
    return from(this.turns.take(caller.name, () => lastValueFrom(next.handle())));
  }
}
