import { Controller, Query } from '@nestjs/common';
import { ROUTES, type LedgerVerification, type QueryOf } from '#contracts';
import { Route } from '#service';
import { IntegrityMonitor } from './integrity-monitor.js';

@Controller()
export class VerificationController {
  constructor(private readonly monitor: IntegrityMonitor) {}

  @Route(ROUTES.ledger.verify)
  verify(@Query() { fresh }: QueryOf<typeof ROUTES.ledger.verify>): Promise<LedgerVerification> {
    return fresh === 'false' ? this.monitor.lastVerification() : this.monitor.verify();
  }
}
