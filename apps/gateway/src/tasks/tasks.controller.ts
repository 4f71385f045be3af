import { Controller, Header, Param } from '@nestjs/common';
import { ROUTES, type Caller, type OpenedTask } from '#contracts';
import { CallerOf, JsonBody, Route } from '#service';
import { TasksService } from './tasks.service.js';

@Controller()
export class TasksController {
  constructor(private readonly tasks: TasksService) {}

  @Route(ROUTES.mandates.openTask)
  @Header('cache-control', 'no-store')
  open(@Param('id') id: string, @JsonBody() body: unknown, @CallerOf() caller: Caller): Promise<OpenedTask> {
    return this.tasks.open(id, body, caller);
  }
}
