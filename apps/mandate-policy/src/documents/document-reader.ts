import { Injectable, type OnApplicationShutdown } from '@nestjs/common';
import type { DocumentContent } from '#contracts';
import { Problem } from '#service';
import { TaskLimitExceeded, TaskThread, type TaskLimits } from '#threads';
import type { Reading } from './reading.task.js';

export const READING_LIMITS: TaskLimits = { timeMs: 10_000, memoryMiB: 192, growthMiB: 320 };
const STATUSES = { unsupported: 415, too_large: 413, damaged: 422, encrypted: 422, ambiguous: 422 };

/** Reads files away from the thread that decides. */
@Injectable()
export class DocumentReader implements OnApplicationShutdown {
  private readonly thread = new TaskThread<Uint8Array, never, Reading>(
    new URL('reading.task.js', import.meta.url),
    READING_LIMITS,
  );

  /** It throws a problem for a file that cannot be used. */
  async read(bytes: Buffer, signal: AbortSignal): Promise<DocumentContent & { text: string }> {
    const reading = await this.thread.run(bytes, { signal }).catch((error: unknown): Reading => {
      if (!(error instanceof TaskLimitExceeded)) throw error;
      return { reason: 'too_large', message: `Reading it took ${error.message}.` };
    });
    if (!('reason' in reading)) return reading;
    const { reason, message } = reading;
    const detail = `The file was not stored. ${message}`;
    throw reason === 'too_large'
      ? Problem.tooLarge(detail)
      : new Problem(STATUSES[reason], `${reason}-document`, detail);
  }

  onApplicationShutdown(): Promise<void> {
    return this.thread.stop();
  }
}
