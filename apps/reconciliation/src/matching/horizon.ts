import { Injectable } from '@nestjs/common';
import { Consumption, Database, type PartitionRange } from '#eventing';

/** The instant, by the database's clock, up to which every event published to this service has been applied. */
@Injectable()
export class Horizon {
  private reached = new Date(0);
  /** Kept until it is reached: under steady load, the ends as they are now never would be. */
  private goal: { at: Date; ends: PartitionRange[] } | undefined;
  private advancing: Promise<void> | undefined;

  constructor(
    private readonly database: Database,
    private readonly consumption: Consumption,
  ) {}

  get at(): Date {
    return this.reached;
  }

  /** Rounded up, because a date holds no microseconds. */
  async now(): Promise<Date> {
    const [row] = await this.database.query<{ now: Date }>(
      `SELECT clock_timestamp() + interval '1 ms' AS now`,
    );
    return row?.now ?? new Date();
  }

  advance(): Promise<void> {
    return (this.advancing ??= this.step().finally(() => (this.advancing = undefined)));
  }

  private async step(): Promise<void> {
    this.goal ??= { at: await this.now(), ends: await this.consumption.ends() };
    if (!(await this.consumption.hasReached(this.goal.ends))) return;
    this.reached = this.goal.at;
    this.goal = undefined;
  }
}
