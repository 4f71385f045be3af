import { Inject, Injectable } from '@nestjs/common';
import { Database } from '#eventing';
import { PollingWorker, SETTINGS } from '#service';
import type { ReconciliationSettings } from '../settings.js';
import { SECOND_MS } from '../spans.js';

const LONGEST_SWEEP_MS = 60 * SECOND_MS;

@Injectable()
export class StuckPaymentsWorker extends PollingWorker {
  constructor(
    @Inject(SETTINGS) private readonly settings: ReconciliationSettings,
    private readonly database: Database,
  ) {
    super('Looking for stuck payments', Math.min(LONGEST_SWEEP_MS, settings.stuckAfterSeconds * SECOND_MS));
  }

  protected async run(): Promise<void> {
    await this.database.query(
      `INSERT INTO queue (subject) SELECT id FROM payments
       WHERE is_unsettled AND decided_at < now() - $1 * interval '1 second'
         AND NOT EXISTS (SELECT FROM findings WHERE subject = payments.id AND kind = 'stuck' AND closed_at IS NULL)
         AND id NOT IN (SELECT subject FROM queue)`,
      [this.settings.stuckAfterSeconds],
    );
  }
}
