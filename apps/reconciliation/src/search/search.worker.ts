import { Inject, Injectable } from '@nestjs/common';
import { Database, Lease } from '#eventing';
import { PollingWorker, SETTINGS } from '#service';
import type { ReconciliationSettings } from '../settings.js';
import { SECOND_MS } from '../spans.js';
import { SearchService } from './search.service.js';

@Injectable()
export class SearchWorker extends PollingWorker {
  private readonly lease: Lease;
  private readonly firstAt: number;

  constructor(
    @Inject(SETTINGS) settings: ReconciliationSettings,
    private readonly database: Database,
    private readonly search: SearchService,
  ) {
    const intervalMs = settings.searchIntervalSeconds * SECOND_MS;
    super('Reading Transaction Search', intervalMs);
    this.lease = new Lease('search', intervalMs);
    this.firstAt = Date.now() + intervalMs / 2;
  }

  protected async run(): Promise<void> {
    if (Date.now() < this.firstAt || !(await this.lease.acquire(this.database))) return;
    for (const problem of (await this.search.readDue()).problems)
      this.logger.warn({ problem }, 'Search left a gap');
  }
}
