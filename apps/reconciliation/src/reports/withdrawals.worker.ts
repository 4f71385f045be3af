import { Inject, Injectable } from '@nestjs/common';
import { Database } from '#eventing';
import { PollingWorker, SETTINGS } from '#service';
import { MatchingWorker } from '../matching/matching.worker.js';
import type { ReconciliationSettings } from '../settings.js';
import { COUNTED_LOADS } from '../store/book-rows.js';

const RETRY_MS = 60_000;

const WITH_FINDING = `
  SELECT subject, at FROM findings WHERE closed_at IS NULL AND kind = 'withdrawal' AND expected_id IS NULL`;

const WITHOUT_FINDING = `
  SELECT transaction_id AS subject, at FROM book_rows
  WHERE load_id = ANY(${COUNTED_LOADS}) AND amount < 0 AND state <> 'failed'
    AND (kind = 'withdrawal' OR (kind = 'unknown' AND description IN (SELECT name FROM type_classes WHERE kind = 'withdrawal')))
    AND NOT EXISTS (SELECT FROM findings WHERE subject = transaction_id AND closed_at IS NULL)`;

/** Has withdrawals judged again that were judged under another `OUTLAY_WITHDRAWALS`, once after a start. */
@Injectable()
export class WithdrawalsWorker extends PollingWorker {
  private hasRun = false;

  constructor(
    @Inject(SETTINGS) private readonly settings: ReconciliationSettings,
    private readonly database: Database,
    private readonly matching: MatchingWorker,
  ) {
    super('Checking withdrawals', RETRY_MS);
  }

  protected async run(): Promise<void> {
    if (this.hasRun) return;
    await this.queueMisjudged();
    this.hasRun = true;
    this.matching.wake();
  }

  /** Also before each verdict, as a replica with the other setting may have been at work since the start. */
  async queueMisjudged(): Promise<void> {
    const misjudged = this.settings.withdrawals === 'review' ? WITHOUT_FINDING : WITH_FINDING;
    await this.database.query(
      `INSERT INTO queue (subject, at, awaits) SELECT subject, at, 'catch_up' FROM (${misjudged}) AS misjudged
       WHERE NOT EXISTS (SELECT FROM queue WHERE queue.subject = misjudged.subject AND queue.at = misjudged.at)`,
    );
  }
}
