import {
  applyDecorators,
  HttpCode,
  RequestMapping,
  RequestMethod,
  SetMetadata,
  UseGuards,
} from '@nestjs/common';
import { pathsOf, type RouteDefinition } from '#contracts';
import { RouteGuard } from './route.guard.js';

export const ROUTE_DEFINITION = 'outlay:route';

/** Binds a handler to a route of the contracts. `@Query()` and `@Body()` are then what the route's schemas gave. */
export function Route(route: RouteDefinition): MethodDecorator {
  return applyDecorators(
    RequestMapping({ method: RequestMethod[route.method], path: pathsOf(route) }),
    HttpCode(Number(Object.keys(route.replies)[0])),
    SetMetadata(ROUTE_DEFINITION, route),
    UseGuards(new RouteGuard(route)),
  );
}
