import { Body, Controller, Param } from '@nestjs/common';
import { actorOf, INTERNAL_ROUTES, type BodyOf, type Caller } from '#contracts';
import { CallerOf, Route } from '#service';
import type { Status } from '../rules/execution-state.js';
import { ResolutionsService } from './resolutions.service.js';

@Controller()
export class ResolutionsController {
  constructor(private readonly resolutions: ResolutionsService) {}

  @Route(INTERNAL_ROUTES.resolve)
  async resolve(
    @Param('id') id: string,
    @Body() { approval, resolution }: BodyOf<typeof INTERNAL_ROUTES.resolve>,
    @CallerOf() caller: Caller,
  ): Promise<{ status: Status }> {
    return { status: await this.resolutions.resolve(id, approval, resolution, actorOf(caller)) };
  }

  @Route(INTERNAL_ROUTES.cancelPayout)
  async cancel(
    @Param('id') id: string,
    @Body() { approval, note }: BodyOf<typeof INTERNAL_ROUTES.cancelPayout>,
    @CallerOf() caller: Caller,
  ): Promise<{ status: Status }> {
    return { status: await this.resolutions.cancel(id, approval, note, actorOf(caller)) };
  }
}
