import { Controller, Param, Query } from '@nestjs/common';
import { INTERNAL_ROUTES, type LedgerTrace, type QueryOf } from '#contracts';
import { Route } from '#service';
import { TraceService } from './trace.service.js';

@Controller()
export class TraceController {
  constructor(private readonly traces: TraceService) {}

  @Route(INTERNAL_ROUTES.trace)
  trace(
    @Param('reference') reference: string,
    @Query() { status }: QueryOf<typeof INTERNAL_ROUTES.trace>,
  ): Promise<LedgerTrace> {
    return this.traces.trace(reference, status);
  }
}
