import type { MandateStatus } from '#contracts';
import type { Sql } from '#eventing';
import { windowsOf, type Link } from '#mandate-rules';
import { ACCOUNT_COLUMNS, accountFrom, type AccountRow } from '../books/account.js';
import { Books } from '../books/books.js';
import { advanceMeters } from '../books/meters.js';
import type { PaymentRow } from '../books/payment-row.js';
import { chainOf, type Entry } from './directory.js';

/**
 * Opens every transaction that can approve. A freeze takes the conflicting lock, so it waits for approvals in progress
 * and all later ones see it.
 */
export const RESPECT_FREEZE = 'LOCK TABLE spending_freeze IN ROW SHARE MODE';

interface Stop {
  readonly id: string;
  readonly status: MandateStatus;
  readonly superseded_by: string | null;
}

const STRONGEST_FIRST: readonly MandateStatus[] = ['revoked', 'superseded', 'paused'];

/** How some mandates stand at one instant: all that can change about them. */
export class Standing {
  private constructor(
    readonly books: Books,
    readonly frozen: boolean,
    readonly nowMs: number,
    private readonly stops: ReadonlyMap<string, Stop>,
  ) {}

  /** Call it after asking for the roots' locks: the clock is read once they are held, so that time runs forward within a stream. */
  static async read(
    sql: Sql,
    entries: readonly Entry[],
    payments: readonly PaymentRow[] = [],
  ): Promise<Standing> {
    const members = [...new Map(entries.flatMap(chainOf).map((entry) => [entry.id, entry])).values()];
    const [row] = await sql.query<{ frozen: boolean; stops: Stop[] | null; accounts: AccountRow[] | null }>(
      `SELECT EXISTS (SELECT FROM spending_freeze) AS frozen,
         (SELECT json_agg(stop) FROM (SELECT id, status, superseded_by FROM mandates WHERE id = ANY($1) AND status <> 'active') AS stop) AS stops,
         (SELECT json_agg(account) FROM (SELECT ${ACCOUNT_COLUMNS} FROM accounts WHERE id = ANY($2)) AS account) AS accounts`,
      [members.map(({ id }) => id), members.map(({ accountId }) => accountId)],
    );
    const nowMs = Date.now();
    const books = new Books((row?.accounts ?? []).map(accountFrom), payments);
    const metered = members.map(({ rootId, accountId, terms }) => ({
      rootId,
      accountId,
      windows: windowsOf(terms, nowMs),
    }));
    await advanceMeters(sql, books, metered);
    return new Standing(
      books,
      row?.frozen ?? true,
      nowMs,
      new Map(row?.stops?.map((stop) => [stop.id, stop])),
    );
  }

  links(entry: Entry): Link[] {
    return chainOf(entry).map((member) => ({
      mandateId: member.id,
      terms: member.terms,
      status: this.ownStatus(member),
      usage: this.books.account(member.accountId).usage,
    }));
  }

  ownStatus({ id }: Entry): MandateStatus {
    return this.stops.get(id)?.status ?? 'active';
  }

  /** A stop of any ancestor stops a task. */
  status(entry: Entry): MandateStatus {
    const statuses = chainOf(entry).map((member) => this.ownStatus(member));
    return STRONGEST_FIRST.find((status) => statuses.includes(status)) ?? 'active';
  }

  supersededBy({ id }: Entry): string | null {
    return this.stops.get(id)?.superseded_by ?? null;
  }
}
