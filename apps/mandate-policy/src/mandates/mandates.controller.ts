import { Controller, Param, Query } from '@nestjs/common';
import { ROUTES, type Caller, type Mandate, type Page, type QueryOf } from '#contracts';
import { CallerOf, JsonBody, Route } from '#service';
import { MandateQueryService } from './mandate-query.service.js';
import { TasksService } from './tasks.service.js';

@Controller()
export class MandatesController {
  constructor(
    private readonly tasks: TasksService,
    private readonly mandates: MandateQueryService,
  ) {}

  @Route(ROUTES.mandates.list)
  list(
    @Query() query: QueryOf<typeof ROUTES.mandates.list>,
    @CallerOf() caller: Caller,
  ): Promise<Page<Mandate>> {
    return this.mandates.list(query, caller);
  }

  @Route(ROUTES.mandates.get)
  get(@Param('id') id: string, @CallerOf() caller: Caller): Promise<Mandate> {
    return this.mandates.get(id, caller);
  }

  @Route(ROUTES.mandates.openTask)
  async openTask(
    @Param('id') id: string,
    @JsonBody() body: unknown,
    @CallerOf() caller: Caller,
  ): Promise<Mandate> {
    return this.mandates.get(await this.tasks.open(id, body, caller), caller);
  }
}
