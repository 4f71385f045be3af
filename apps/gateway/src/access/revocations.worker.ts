import { Injectable } from '@nestjs/common';
import { PollingWorker, Problem } from '#service';
import { RevocationsService } from './revocations.service.js';

/** For keys that were revoked while `mandate-policy` was down, or by an earlier release. */
@Injectable()
export class RevocationsWorker extends PollingWorker {
  constructor(private readonly revocations: RevocationsService) {
    super('Passing revocations on', 1_000);
  }

  protected async run(): Promise<void> {
    await this.revocations.tellAll({ isPoll: true }).catch((error: unknown) => {
      if (!(error instanceof Problem && error.status === 503)) throw error;
    });
  }
}
