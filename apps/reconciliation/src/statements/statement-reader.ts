import { Injectable, type OnApplicationShutdown } from '@nestjs/common';
import { Problem } from '#service';
import { STATEMENT_LIMITS, type ReadOptions, type StatementRow, type StatementSummary } from '#statements';
import { TaskLimitExceeded, TaskThread } from '#threads';
import type { Outcome, Reading } from './reading.task.js';
import type { Upload } from './upload.js';

/** Reads one upload, and throws a problem if it cannot be used. */
export type ReadUpload = (options: ReadOptions) => Promise<StatementSummary>;

/** In a single process, reading on the main thread would hold up every payment. */
@Injectable()
export class StatementReader implements OnApplicationShutdown {
  private readonly thread = new TaskThread<Reading, readonly StatementRow[], Outcome>(
    new URL('reading.task.js', import.meta.url),
    STATEMENT_LIMITS.reading,
  );

  of({ path, folder }: Upload, signal: AbortSignal): ReadUpload {
    return async ({ onRows, ...options }) => {
      const outcome = await this.thread
        .run({ ...options, path, scratchFolder: folder }, { signal, onPart: onRows })
        .catch((error: unknown) => {
          if (!(error instanceof TaskLimitExceeded)) throw error;
          throw Problem.tooLarge(
            `Reading the file took ${error.message}, and nothing was stored. Split the period, and import each part as CSV.`,
          );
        });
      if ('summary' in outcome) return outcome.summary;
      throw outcome.isTooLarge
        ? Problem.tooLarge(outcome.refusal)
        : new Problem(422, 'unusable-statement', outcome.refusal);
    };
  }

  onApplicationShutdown(): Promise<void> {
    return this.thread.stop();
  }
}
