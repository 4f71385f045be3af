import { Body, Controller } from '@nestjs/common';
import {
  INTERNAL_ROUTES,
  type SentPayments,
  type SentQuery,
  type StopsRead,
  type StopUpdate,
} from '#contracts';
import { Route } from '#service';
import { SentPaymentsService } from './sent-payments.service.js';
import { StopsService } from './stops.service.js';

@Controller()
export class StopsController {
  constructor(
    private readonly stops: StopsService,
    private readonly sent: SentPaymentsService,
  ) {}

  @Route(INTERNAL_ROUTES.stopsRead)
  read(): Promise<StopsRead> {
    return this.stops.read();
  }

  @Route(INTERNAL_ROUTES.updateStops)
  update(@Body() update: StopUpdate): Promise<StopsRead> {
    return this.stops.update(update);
  }

  @Route(INTERNAL_ROUTES.sentPayments)
  among(@Body() { paymentIds }: SentQuery): Promise<SentPayments> {
    return this.sent.among(paymentIds);
  }
}
