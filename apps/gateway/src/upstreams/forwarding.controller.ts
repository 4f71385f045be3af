import { Controller, Req, Res, type Type } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { ROUTES, type ApiRoute, type RouteGroup } from '#contracts';
import { Route } from '#service';
import { UpstreamsService } from './upstreams.service.js';

function controllerFor(route: ApiRoute, { to, ...options }: NonNullable<ApiRoute['forward']>): Type {
  @Controller()
  class ForwardingController {
    constructor(private readonly upstreams: UpstreamsService) {}

    @Route(route)
    forward(@Req() request: FastifyRequest, @Res() reply: FastifyReply): Promise<void> {
      return this.upstreams.forward(to, request, reply, { ...options, timeoutMs: route.timeoutMs });
    }
  }
  return ForwardingController;
}

/** One for each route that the gateway only checks and passes on. */
export const FORWARDING_CONTROLLERS: Type[] = Object.values<RouteGroup>(ROUTES)
  .flatMap((group) => Object.values(group))
  .flatMap((route) => (route.forward ? controllerFor(route, route.forward) : []));
