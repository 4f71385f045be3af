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
}
