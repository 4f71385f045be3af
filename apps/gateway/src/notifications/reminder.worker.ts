import { Injectable } from '@nestjs/common';
import { API } from '#api';
import { Database } from '#eventing';
import { PollingWorker, Problem } from '#service';
import { UpstreamsService } from '../upstreams/upstreams.service.js';
import { holdsDueForReminder, takeReminders } from './open-holds.js';
import { READER } from './payment-feed.worker.js';
import { ReceiversService } from './receivers.service.js';

const ASKED_FOR_MS = 5_000;

/** Tells of holds and held runs that are about to expire. */
@Injectable()
export class ReminderWorker extends PollingWorker {
  constructor(
    private readonly database: Database,
    private readonly receivers: ReceiversService,
    private readonly upstreams: UpstreamsService,
  ) {
    super('Reminding of holds', 1_000);
  }

  protected async run(): Promise<boolean> {
    const due = await holdsDueForReminder(this.database);
    if (due.length === 0) return false;
    const answers = await Promise.all(due.map((id) => this.mayStillWait(id)));
    const [waiting, decided] = [due.filter((_, at) => answers[at]), due.filter((_, at) => !answers[at])];
    return this.database.transaction(async (tx) => {
      const dropped = await takeReminders(tx, decided);
      const reminders = await takeReminders(tx, waiting);
      await this.receivers.queue(tx, reminders);
      return dropped.length + reminders.length > 0;
    });
  }

  /**
   * The event that ended a hold may not have been consumed yet. Without an answer the reminder is sent, since
   * a needless one does less harm than a missed one.
   */
  private async mayStillWait(id: string): Promise<boolean> {
    try {
      const options = { caller: READER, timeoutMs: ASKED_FOR_MS };
      const { status } = await (id.startsWith('run-')
        ? this.upstreams.askPolicy(API.runs.get({ id, query: { review: 'false' } }), options)
        : this.upstreams.askPolicy(API.payments.get({ id }), options));
      return status === 'held';
    } catch (error) {
      return !(error instanceof Problem && error.status === 404);
    }
  }
}
