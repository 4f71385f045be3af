import { Injectable } from '@nestjs/common';
import { Database } from '#eventing';
import { PollingWorker } from '#service';
import { takeDueReminders } from './open-holds.js';
import { ReceiversService } from './receivers.service.js';

/** Tells of holds that are about to expire. */
@Injectable()
export class ReminderWorker extends PollingWorker {
  constructor(
    private readonly database: Database,
    private readonly receivers: ReceiversService,
  ) {
    super('Reminding of holds', 1_000);
  }

  protected async run(): Promise<boolean> {
    if ((await this.database.query('SELECT FROM open_holds WHERE remind_at <= now() LIMIT 1')).length === 0)
      return false;
    return this.database.transaction(async (tx) => {
      const due = await takeDueReminders(tx);
      await this.receivers.queue(tx, due);
      return due.length > 0;
    });
  }
}
