import { Controller, Query, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { ROUTES } from '#contracts';
import { attachment, Route } from '#service';
import { FILE_FORMATS } from '#sheets';
import { sheetsOf } from './spend-sheets.js';
import { SpendService, type SpendQuery } from './spend.service.js';

@Controller()
export class SpendController {
  constructor(private readonly spending: SpendService) {}

  @Route(ROUTES.spend.report)
  async report(@Query() query: SpendQuery, @Res() reply: FastifyReply): Promise<void> {
    const { format = 'json' } = query;
    const { spend, period } = await this.spending.report(query);
    if (format === 'json') return void reply.send(spend);
    const { type, write } = FILE_FORMATS[format];
    await reply
      .type(type)
      .header('content-disposition', attachment('spend', period, format))
      .send(write(sheetsOf(spend)));
  }
}
