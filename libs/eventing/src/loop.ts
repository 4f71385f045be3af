import { setTimeout as sleep } from 'node:timers/promises';
import { causeOf, type EventingLogger } from './logger.js';

/** Answering true means that more is waiting, so it runs again at once. */
export type LoopTask = (stopping: AbortSignal) => Promise<boolean | void>;

const PAUSE_AFTER_FAILURE_MS = 1_000;

/** Repeats a task, one run at a time, until it is stopped. A failed run is logged and tried again. */
export class Loop {
  private readonly stopping = new AbortController();
  private running: Promise<void> | undefined;
  private woken = false;
  private interrupt: (() => void) | undefined;

  constructor(
    private readonly name: string,
    private readonly intervalMs: number,
    private readonly task: LoopTask,
    private readonly logger: EventingLogger,
  ) {}

  start(): this {
    this.running ??= this.run();
    return this;
  }

  /** Starts the next run without waiting out the interval. */
  wake(): void {
    this.woken = true;
    this.interrupt?.();
  }

  /** Resolves when the run in progress has ended. */
  async stop(): Promise<void> {
    this.stopping.abort();
    this.wake();
    await this.running;
  }

  private async run(): Promise<void> {
    const { signal } = this.stopping;
    let lastFailure: string | undefined;
    while (!signal.aborted) {
      this.woken = false;
      try {
        if ((await this.task(signal)) !== true) await this.rest();
        lastFailure = undefined;
      } catch (error) {
        const cause = causeOf(error);
        // An outage would otherwise write the same line every second.
        if (cause !== lastFailure && !signal.aborted)
          this.logger.warn({ cause }, `${this.name} failed and will be retried`);
        lastFailure = cause;
        await sleep(PAUSE_AFTER_FAILURE_MS, undefined, { signal }).catch(() => undefined);
      }
    }
  }

  private async rest(): Promise<void> {
    if (this.woken) return;
    await new Promise<void>((resolve) => {
      const timer = setTimeout(resolve, this.intervalMs);
      this.interrupt = () => {
        clearTimeout(timer);
        resolve();
      };
    });
    this.interrupt = undefined;
  }
}
