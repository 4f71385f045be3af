import { Controller, Query } from '@nestjs/common';
import { ROUTES, type Caller, type StatusChanges } from '#contracts';
import { CallerOf, Route } from '#service';
import { FeedService, type FeedQuery } from './feed.service.js';

@Controller()
export class FeedController {
  constructor(private readonly feed: FeedService) {}

  @Route(ROUTES.payments.events)
  read(@Query() query: FeedQuery, @CallerOf() caller: Caller): Promise<StatusChanges> {
    return this.feed.read(query, caller);
  }
}
