import { Injectable } from '@nestjs/common';
import { Database, readClockMs } from '#eventing';
import { PollingWorker } from '../polling-worker.js';
import { Metrics } from '../telemetry/metrics.js';

export const TOLERATED_SKEW_MS = 30_000;

/** Compares this replica's clock with the database's, by which rules and deadlines are judged. */
@Injectable()
export class ClockWorker extends PollingWorker {
  /** Positive when this replica is ahead. */
  private skewMs = 0;

  constructor(
    private readonly database: Database,
    metrics: Metrics,
  ) {
    super('Comparing clocks', 5_000);
    metrics.gauge(
      'outlay_clock_skew_seconds',
      "How far this replica's clock is ahead of the database's.",
      () => this.skewMs / 1_000,
    );
  }

  /** The database's time as last measured, for what has no statement to read it in. */
  databaseMs(): number {
    return Date.now() - this.skewMs;
  }

  /** The time by both clocks, the earlier first. */
  readings(): [number, number] {
    const now = Date.now();
    return [now - Math.max(0, this.skewMs), now - Math.min(0, this.skewMs)];
  }

  protected async run(): Promise<void> {
    const wasSkewed = Math.abs(this.skewMs) > TOLERATED_SKEW_MS;
    this.skewMs = await clockSkewMs(this.database);
    if (!wasSkewed && Math.abs(this.skewMs) > TOLERATED_SKEW_MS)
      this.logger.error(
        { skewSeconds: Math.round(this.skewMs / 1_000) },
        "This replica's clock differs from the database's",
      );
  }
}

/** The least skew that the measurement allows, so that a slow query never looks like any. */
export async function clockSkewMs(database: Database): Promise<number> {
  const before = Date.now();
  const databaseMs = await readClockMs(database);
  return Math.max(0, before - databaseMs) + Math.min(0, Date.now() - databaseMs);
}
