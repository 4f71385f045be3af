import { Injectable } from '@nestjs/common';
import type { Caller, Page, Payment } from '#contracts';
import { Database } from '#eventing';
import { Paging, type PageQuery } from '#service';
import { readDecidedPayments, type DecidedPayment } from '../payments/payment-view.js';
import { viewsWithSimilar } from '../payments/similar-payments.js';
import { objectionTo } from './approval.js';
import { openHoldOf, type OpenHold } from './open-hold.js';
import { SeparationService } from './separation.service.js';

const READ_AT_ONCE = 200;

/** Holds of one kind may be approved by the same people. */
interface Candidate {
  readonly id: string;
  readonly kind: string;
}

const candidates = (condition: string): string => `
  SELECT id, json_build_array(stream, key_id, payee, recipient, approvals)::text AS kind
  FROM payments WHERE status = 'held' AND run_id IS NULL AND ${condition} ORDER BY hold_expires_at, id LIMIT ${READ_AT_ONCE}`;

const FIRST = candidates('true');
const NEXT = candidates(
  '(hold_expires_at, id) > ((SELECT hold_expires_at FROM payments WHERE id = $1), $1::text)',
);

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
    const verdicts = new Map<string, boolean>();
    for (let after = paging.after; waiting.length < paging.rowsToRead;) {
      const rows = await this.database.query<Candidate>(
        after === undefined ? FIRST : NEXT,
        after === undefined ? [] : [after],
      );
      // Most holds are like another, so only one of each kind is read to learn that the caller may not approve any.
      const unknown = new Map(
        rows.filter(({ kind }) => !verdicts.has(kind)).map(({ kind, id }) => [kind, id]),
      );
      const samples = await this.read([...unknown.values()]);
      for (const [kind, id] of unknown) {
        const hold = openHoldOf(samples.get(id) as DecidedPayment);
        if (hold) verdicts.set(kind, await this.waitsFor(caller, hold));
      }
      const ids = rows.filter(({ kind }) => verdicts.get(kind) !== false).map(({ id }) => id);
      for (const payment of (await this.read(ids)).values()) {
        const hold = waiting.length < paging.rowsToRead && openHoldOf(payment);
        if (hold && (await this.waitsFor(caller, hold))) waiting.push(payment);
      }
      if (rows.length < READ_AT_ONCE) break;
      after = rows.at(-1)?.id;
    }
    return paging.page(await viewsWithSimilar(this.database, waiting, caller), ({ id }) => id);
  }

  /** In the order of `ids`. */
  private async read(ids: readonly string[]): Promise<Map<string, DecidedPayment>> {
    const payments = ids.length === 0 ? [] : await readDecidedPayments(this.database, 'id', ids);
    payments.sort((a, b) => ids.indexOf(a.row.id) - ids.indexOf(b.row.id));
    return new Map(payments.map((payment) => [payment.row.id, payment]));
  }

  private async waitsFor(caller: Caller, hold: OpenHold): Promise<boolean> {
    if (objectionTo(caller, hold)) return false;
    return (await this.separation.conflictOver(this.database, caller, hold.row)) === undefined;
  }
}
