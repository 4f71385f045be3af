import { Body, Controller, Param, Query, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { ROUTES, type BudgetRequest, type Caller, type Page, type SharedBudget } from '#contracts';
import { CallerOf, Route, type PageQuery } from '#service';
import { BudgetsService } from './budgets.service.js';

@Controller()
export class BudgetsController {
  constructor(private readonly budgets: BudgetsService) {}

  @Route(ROUTES.budgets.set)
  async set(
    @Body() request: BudgetRequest,
    @CallerOf() caller: Caller,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    const isNew = await this.budgets.set(request, caller);
    await reply.code(isNew ? 201 : 200).send(await this.budgets.get(request.name));
  }

  @Route(ROUTES.budgets.list)
  list(@Query() query: PageQuery): Promise<Page<SharedBudget>> {
    return this.budgets.list(query);
  }

  @Route(ROUTES.budgets.get)
  get(@Param('name') name: string): Promise<SharedBudget> {
    return this.budgets.get(name);
  }
}
