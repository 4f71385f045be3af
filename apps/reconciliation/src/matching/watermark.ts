import { Injectable } from '@nestjs/common';
import { ConsumerLag, Database, hasLostTopic, readValues, type PartitionRange } from '#eventing';

const COMPARE_EVERY_MS = 1_000;

/** The instant, by the database's clock, up to which every event published to this service has been applied. */
@Injectable()
export class Watermark {
  private reached = new Date(0);
  /** Kept until it is reached: under steady load, the ends as they are now never would be. */
  private goal: { at: Date; ends: PartitionRange[] } | undefined;
  private comparedAt = -Infinity;
  private advancing: Promise<void> | undefined;

  constructor(
    private readonly database: Database,
    private readonly consumption: ConsumerLag,
  ) {}

  get at(): Date {
    return this.reached;
  }

  /** Rounded up, because a date holds no microseconds. */
  async now(): Promise<Date> {
    const [now] = await readValues<Date>(this.database, `SELECT clock_timestamp() + interval '1 ms'`);
    return now ?? new Date();
  }

  advance(): Promise<void> {
    return (this.advancing ??= this.step().finally(() => (this.advancing = undefined)));
  }

  private async step(): Promise<void> {
    this.goal ??= { at: await this.now(), ends: await this.consumption.ends() };
    if (await this.consumption.hasReached(this.goal.ends)) this.reached = this.goal.at;
    else if (!(await this.isGone(this.goal.ends))) return;
    this.goal = undefined;
  }

  /** A topic that was made anew may never grow to where the old one ended. */
  private async isGone(ends: readonly PartitionRange[]): Promise<boolean> {
    if (performance.now() - this.comparedAt < COMPARE_EVERY_MS) return false;
    this.comparedAt = performance.now();
    const offsets = ends.map((end) => ({ ...end, nextOffset: end.high }));
    return hasLostTopic(offsets, await this.consumption.ends());
  }
}
