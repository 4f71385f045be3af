import { Loop, type Round } from '#eventing';
import type { Logger } from './logger.js';

export interface Worker {
  /** Starts the next round without waiting out the interval. */
  wake(): void;
}

/** A service's background work. It runs only while the database is fit, and is awaited at shutdown. */
export class Workers {
  private readonly loops: Loop[] = [];
  private readonly drains: (() => Promise<void>)[] = [];

  constructor(
    private readonly logger: Logger,
    private readonly isFit: () => boolean,
  ) {}

  /** Call it from a provider's constructor. */
  every(name: string, intervalMs: number, round: Round): Worker {
    const loop = new Loop(
      name,
      intervalMs,
      (stopping) => (this.isFit() ? round(stopping) : Promise.resolve()),
      this.logger,
    );
    this.loops.push(loop);
    return loop;
  }

  /** For work that outlives a round. It runs after the last round and before the database is closed. */
  onStop(drain: () => Promise<void>): void {
    this.drains.push(drain);
  }

  wakeAll(): void {
    for (const loop of this.loops) loop.start().wake();
  }

  async stop(): Promise<void> {
    await Promise.all(this.loops.map((loop) => loop.stop()));
    await Promise.all(this.drains.map((drain) => drain()));
  }
}
