import { Injectable } from '@nestjs/common';
import { PollingWorker } from '#service';
import { RevocationsService } from './revocations.service.js';

/** Ends the holds that no request did: one that was decided just after the revocation, or left by a crash. */
@Injectable()
export class RevokedHoldsWorker extends PollingWorker {
  constructor(private readonly revocations: RevocationsService) {
    super('Ending the holds of revoked keys', 1_000);
  }

  protected run(): Promise<boolean> {
    return this.revocations.endSomeHolds();
  }
}
