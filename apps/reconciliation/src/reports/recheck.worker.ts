import { Inject, Injectable } from '@nestjs/common';
import { Database } from '#eventing';
import { PollingWorker, SETTINGS } from '#service';
import { MatchingWorker } from '../matching/matching.worker.js';
import type { ReconciliationSettings } from '../settings.js';
import { reviewLoads, reviewRows } from '../statements/release-1.js';

const SWEEP_MS = 300_000;

/** What the rules of release 1 judge otherwise, and what `OUTLAY_WITHDRAWALS` (`$1`) decides. */
const AFFECTED = `
  SELECT id AS subject, decided_at AS at FROM payments WHERE is_resolved
  UNION ALL
  SELECT subject, at FROM findings WHERE closed_at IS NULL AND (kind = 'payee_differs' OR (kind = 'withdrawal' AND NOT $1 AND expected_id IS NULL))
  UNION ALL
  SELECT subject, at FROM findings WHERE closed_at IS NULL AND kind = 'unknown_debit'
    AND EXISTS (SELECT FROM book_rows WHERE transaction_id = subject AND payment_id IS NOT NULL)
  UNION ALL
  SELECT transaction_id, at FROM book_rows
  WHERE $1 AND amount < 0 AND state <> 'failed'
    AND (kind = 'withdrawal' OR (kind = 'unknown' AND description IN (SELECT name FROM type_classes WHERE kind = 'withdrawal')))
    AND NOT EXISTS (SELECT FROM findings WHERE subject = transaction_id AND closed_at IS NULL)`;

/**
 * Has records judged again that another release or another setting judged. It repeats, because during an upgrade a replica
 * of release 1 goes on judging them.
 */
@Injectable()
export class RecheckWorker extends PollingWorker {
  private firstSweep: Promise<void> | undefined;

  constructor(
    @Inject(SETTINGS) private readonly settings: ReconciliationSettings,
    private readonly database: Database,
    private readonly matching: MatchingWorker,
  ) {
    super('Checking earlier judgements', SWEEP_MS);
  }

  protected async run(): Promise<boolean> {
    const isFirst = this.firstSweep === undefined;
    const hasMore = await this.prepare();
    if (!isFirst && !hasMore) await this.sweep({ holdsVerdicts: false });
    this.matching.wake();
    return hasMore;
  }

  /** No verdict may be given before this. Answers whether rows are left for the worker, which count as waiting. */
  async prepare(): Promise<boolean> {
    await (this.firstSweep ??= this.sweep({ holdsVerdicts: true }).catch((error: unknown) => {
      this.firstSweep = undefined;
      throw error;
    }));
    await this.database.transaction(reviewLoads);
    return this.database.transaction(reviewRows);
  }

  private async sweep({ holdsVerdicts }: { holdsVerdicts: boolean }): Promise<void> {
    await this.database.query(
      `INSERT INTO queue (subject, at, awaits) SELECT subject, CASE WHEN $2 THEN at END, 'catch_up' FROM (${AFFECTED}) AS affected
       WHERE $2 OR subject NOT IN (SELECT subject FROM queue)`,
      [this.settings.withdrawals === 'review', holdsVerdicts],
    );
  }
}
