import { Body, Controller } from '@nestjs/common';
import { INTERNAL_ROUTES, ROUTES, type BodyOf, type Caller, type PeriodClose } from '#contracts';
import { CallerOf, Route } from '#service';
import { UpstreamsService } from '../upstreams/upstreams.service.js';

@Controller()
export class ClosesController {
  constructor(private readonly upstreams: UpstreamsService) {}

  @Route(ROUTES.closes.close)
  async close(
    @Body() period: BodyOf<typeof ROUTES.closes.close>,
    @CallerOf() caller: Caller,
  ): Promise<PeriodClose> {
    const checkpoint = await this.upstreams.text('ledger', {
      method: 'GET',
      path: `${ROUTES.ledger.checkpoint.path}?cosigned=true`,
      caller,
    });
    const body = { ...period, checkpoint };
    return this.upstreams.ask('reconciliation', INTERNAL_ROUTES.close, { caller, body });
  }
}
