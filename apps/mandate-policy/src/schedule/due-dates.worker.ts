import { Injectable } from '@nestjs/common';
import { causeOf, Database, isDefect } from '#eventing';
import { PollingWorker } from '#service';
import { IS_HELD_BACK } from '../state/scopes.js';
import { RELEASED_AT_ONCE, ReleaseService } from './release.service.js';

/** Releases single payments whose date has come, also long after. Mandates take turns. */
@Injectable()
export class DueDatesWorker extends PollingWorker {
  constructor(
    private readonly database: Database,
    private readonly releases: ReleaseService,
  ) {
    super('Releasing scheduled payments', 1_000);
  }

  protected async run(): Promise<boolean> {
    const due = await this.database.query<{ stream: string; ids: string[] }>(
      `SELECT stream, (array_agg(id ORDER BY pay_at, id))[1:${RELEASED_AT_ONCE}] AS ids FROM payments
       WHERE status = 'scheduled' AND run_id IS NULL AND pay_at <= now() AND NOT ${IS_HELD_BACK} GROUP BY stream`,
    );
    let count = 0;
    for (const { stream, ids } of due)
      count += await this.releases.release(stream, ids).catch((error: unknown) => {
        if (!isDefect(error)) throw error;
        this.logger.error(
          { rootId: stream, cause: causeOf(error) },
          'Scheduled payments could not be released',
        );
        return 0;
      });
    return count > 0;
  }
}
