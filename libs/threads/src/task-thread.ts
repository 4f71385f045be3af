import { on } from 'node:events';
import { Worker } from 'node:worker_threads';
import pLimit from 'p-limit';
import type { Finished, TaskMessage } from './task.js';

export interface TaskLimits {
  /** Of one run. Time in which it waits for its turn, or for `onPart`, does not count. */
  readonly timeMs: number;
  /** Of the thread's heap. Buffers lie outside it, so a task must bound those itself, or have `growthMiB`. */
  readonly memoryMiB: number;
  /** How much the whole process may grow during one run. It is for a library whose buffers nothing else can bound. */
  readonly growthMiB?: number;
}

export interface RunOptions<Part> {
  /** Ends the run, which then throws the signal's reason. */
  readonly signal: AbortSignal;
  /** The task waits for it, which bounds memory. It is never in progress once the run has ended. */
  readonly onPart?: (part: Part) => Promise<void> | void;
}

/** The message ends a sentence, such as "Reading the file took …". */
export class TaskLimitExceeded extends Error {}

/** Starting a thread takes far longer than a small task, so it is kept this long for the next. */
const IDLE_MS = 30_000;
const WATCH_MS = 20;
const YOUNG_HEAP_MIB = 12;

/** Runs work on untrusted input away from the thread that answers requests, one run at a time. */
export class TaskThread<Input, Part, Result> {
  private readonly oneAtATime = pLimit(1);
  private worker: Worker | undefined;
  private idleTimer: NodeJS.Timeout | undefined;

  /** `module` is a built module that calls `serveTask`. */
  constructor(
    private readonly module: URL,
    private readonly limits: TaskLimits,
  ) {}

  /** If it throws, the thread has ended, and touches no file any more. */
  run(input: Input, options: RunOptions<Part>): Promise<Result> {
    return this.oneAtATime(async () => {
      options.signal.throwIfAborted();
      clearTimeout(this.idleTimer);
      const worker = (this.worker ??= this.start());
      try {
        const { result, heapBytes } = await this.follow(worker, input, options);
        // What one input left in a library's caches must not count against the next.
        if (heapBytes > (this.limits.memoryMiB * 2 ** 20) / 3) await this.stop();
        else this.idleTimer = setTimeout(() => void this.stop(), IDLE_MS).unref();
        return result;
      } catch (error) {
        await this.stop();
        if ((error as NodeJS.ErrnoException).code !== 'ERR_WORKER_OUT_OF_MEMORY') throw error;
        throw new TaskLimitExceeded(`more than the limit of ${this.limits.memoryMiB} MiB of memory`);
      } finally {
        worker.unref();
      }
    });
  }

  /** Ends the thread, and any run in it. A later run starts another. */
  async stop(): Promise<void> {
    const { worker } = this;
    this.worker = undefined;
    clearTimeout(this.idleTimer);
    await worker?.terminate();
  }

  private start(): Worker {
    const resourceLimits = {
      maxOldGenerationSizeMb: this.limits.memoryMiB,
      maxYoungGenerationSizeMb: YOUNG_HEAP_MIB,
    };
    const worker = new Worker(this.module, { resourceLimits });
    const forget = (): void => {
      if (this.worker === worker) this.worker = undefined;
    };
    // A run hears of a failure through its own listener.
    return worker.on('error', forget).on('exit', forget);
  }

  private watchGrowth(onExceeded: (error: Error) => void): NodeJS.Timeout | undefined {
    const { growthMiB } = this.limits;
    if (growthMiB === undefined) return undefined;
    const limitBytes = process.memoryUsage.rss() + growthMiB * 2 ** 20;
    return setInterval(() => {
      if (process.memoryUsage.rss() > limitBytes)
        onExceeded(new TaskLimitExceeded(`more than the limit of ${growthMiB} MiB of memory`));
    }, WATCH_MS);
  }

  private async follow(
    worker: Worker,
    input: Input,
    { signal, onPart }: RunOptions<Part>,
  ): Promise<Finished<Result>> {
    const ending = new AbortController();
    const leave = (): void => ending.abort(signal.reason);
    const fail = (): void => ending.abort(new Error('The thread ended before its task'));
    const { timeMs } = this.limits;
    const expire = (): void =>
      ending.abort(new TaskLimitExceeded(`longer than the limit of ${timeMs / 1_000} seconds`));
    const messages = on(worker, 'message', { signal: ending.signal }) as AsyncIterableIterator<
      [TaskMessage<Part, Result>]
    >;
    const watch = this.watchGrowth((error) => ending.abort(error));
    signal.addEventListener('abort', leave);
    worker.once('exit', fail).ref();
    try {
      worker.postMessage(input);
      for (let leftMs = timeMs; ; worker.postMessage('next')) {
        const [startedMs, timer] = [performance.now(), setTimeout(expire, Math.max(0, leftMs))];
        const next = await messages.next().finally(() => clearTimeout(timer));
        const [message] = next.value as [TaskMessage<Part, Result>];
        if ('result' in message) return message;
        leftMs -= performance.now() - startedMs;
        await onPart?.(message.part);
      }
    } catch (error) {
      throw (error as Error).name === 'AbortError' ? ending.signal.reason : error;
    } finally {
      clearInterval(watch);
      signal.removeEventListener('abort', leave);
      worker.off('exit', fail);
      await messages.return?.();
    }
  }
}
