import { Injectable } from '@nestjs/common';
import type { Caller, Page, Payment } from '#contracts';
import { Database } from '#eventing';
import { Paging, type PageQuery } from '#service';
import { readDecidedPayments, type DecidedPayment } from '../payments/payment-view.js';
import { viewsWithSimilar } from '../payments/similar-payments.js';
import { objectionTo } from './approval.js';
import { openHoldOf } from './open-hold.js';
import { SeparationService } from './separation.service.js';

const READ_AT_ONCE = 200;

/** An approver's queue. */
@Injectable()
export class WaitingService {
  constructor(
    private readonly database: Database,
    private readonly separation: SeparationService,
  ) {}

  /** Nearest to expiry first. Who may approve is a rule and not a column, so holds are read until the page is full. */
  async list(query: PageQuery, caller: Caller): Promise<Page<Payment>> {
    const paging = new Paging(query, /^pay-\w+$/);
    const waiting: DecidedPayment[] = [];
    for (let after = paging.after; waiting.length < paging.rowsToRead;) {
      const rows = await this.database.query<{ id: string }>(
        `SELECT id FROM payments WHERE status = 'held'
           AND ($1::text IS NULL OR (hold_expires_at, id) > (SELECT hold_expires_at, id FROM payments WHERE id = $1))
         ORDER BY hold_expires_at, id LIMIT ${READ_AT_ONCE}`,
        [after],
      );
      const ids = rows.map(({ id }) => id);
      const payments = await readDecidedPayments(this.database, 'id', ids);
      for (const payment of payments.sort((a, b) => ids.indexOf(a.row.id) - ids.indexOf(b.row.id)))
        if (waiting.length < paging.rowsToRead && (await this.waitsFor(caller, payment)))
          waiting.push(payment);
      if (ids.length < READ_AT_ONCE) break;
      after = ids.at(-1);
    }
    return paging.page(await viewsWithSimilar(this.database, waiting, caller), ({ id }) => id);
  }

  private async waitsFor(caller: Caller, payment: DecidedPayment): Promise<boolean> {
    const hold = openHoldOf(payment);
    if (!hold || objectionTo(caller, hold)) return false;
    return (await this.separation.conflictOver(this.database, caller, hold)) === undefined;
  }
}
