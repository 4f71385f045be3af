import { Body, Controller, Query } from '@nestjs/common';
import { INTERNAL_ROUTES, type EventPage, type Fill, type Hole, type QueryOf } from '#contracts';
import { Route } from '../http/route.decorator.js';
import { HolesService } from './holes.service.js';

@Controller()
export class HolesController {
  constructor(private readonly holes: HolesService) {}

  @Route(INTERNAL_ROUTES.listHoles)
  list(): Promise<Hole[]> {
    return this.holes.list();
  }

  @Route(INTERNAL_ROUTES.publishedEvents)
  published(@Query() { topic, after }: QueryOf<typeof INTERNAL_ROUTES.publishedEvents>): Promise<EventPage> {
    return this.holes.published(topic, after);
  }

  @Route(INTERNAL_ROUTES.fillHole)
  async fill(@Body() fill: Fill): Promise<object> {
    await this.holes.fill(fill);
    return {};
  }
}
