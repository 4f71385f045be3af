import { Inject, Module } from '@nestjs/common';
import { countOf, Database } from '#eventing';
import { Metrics, SETTINGS } from '#service';
import type { ReconciliationSettings } from '../settings.js';
import { gapsIn, SECOND_MS } from '../spans.js';
import { readCoverage, readGoLive } from '../store/progress.js';

@Module({})
export class MetricsModule {
  constructor(@Inject(SETTINGS) settings: ReconciliationSettings, database: Database, metrics: Metrics) {
    const count = (rows: string) => (): Promise<number> => countOf(database, rows);
    metrics.gauge(
      'outlay_findings_open',
      'Findings that nobody has explained.',
      count(`findings WHERE status = 'open'`),
    );
    metrics.gauge(
      'outlay_payments_matched',
      'Payments that PayPal has confirmed through any source.',
      count('matches'),
    );
    metrics.gauge('outlay_matching_queue_records', 'Records that are waiting to be judged.', count('queue'));
    metrics.gauge(
      'outlay_coverage_age_seconds',
      'The age of the oldest moment since go-live that no source covers.',
      async () => {
        const sinceGoLive = { from: await readGoLive(database, settings), to: Date.now() };
        const [oldest] = gapsIn(sinceGoLive, await readCoverage(database));
        return oldest ? (sinceGoLive.to - oldest.from) / SECOND_MS : 0;
      },
    );
  }
}
