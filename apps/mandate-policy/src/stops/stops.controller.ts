import { Body, Controller } from '@nestjs/common';
import { INTERNAL_ROUTES, type StopCursor, type StopPage } from '#contracts';
import { Database } from '#eventing';
import { Route } from '#service';
import { readStopPage } from './stop-page.js';

@Controller()
export class StopsController {
  constructor(private readonly database: Database) {}

  @Route(INTERNAL_ROUTES.stopPage)
  page(@Body() cursor: StopCursor): Promise<StopPage> {
    return readStopPage(this.database, cursor);
  }
}
