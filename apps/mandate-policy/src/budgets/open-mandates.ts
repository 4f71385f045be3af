import type { Sql } from '#eventing';
import type { OpenMandateUsage } from '#spending';
import { lockNames } from '../advisory-locks.js';
import { COUNTED_STATUSES, type PaymentRow } from './payment-row.js';

const LOCK_CLASS = 2_002;
const UNUSED: OpenMandateUsage = { cents: 0n, count: 0, lastMs: undefined };

interface Row {
  readonly id: string;
  readonly cents: string;
  readonly count: number;
  readonly last: Date | null;
  readonly is_revoked: boolean;
}

/** One open mandate may be used under several roots. Take these locks after the roots', and before shared budgets'. */
export const lockOpenMandates = (sql: Sql, ids: readonly string[]): Promise<void> =>
  lockNames(sql, LOCK_CLASS, ids);

/** The running totals of open AP2 mandates. They are summed from the payments, so whatever frees a payment frees them too. */
export class OpenMandates {
  private readonly usages = new Map<string, OpenMandateUsage>();
  private readonly revoked = new Set<string>();
  private readonly usedClosedIds = new Set<string>();

  /** Without any it asks the database nothing. */
  static async lock(
    sql: Sql,
    chains: readonly { readonly openMandateId: string; readonly closedMandateId: string }[],
  ): Promise<OpenMandates> {
    const read = new OpenMandates();
    if (chains.length === 0) return read;
    const ids = [...new Set(chains.map(({ openMandateId }) => openMandateId))];
    const [, rows, used] = await Promise.all([
      lockOpenMandates(sql, ids),
      sql.query<Row>(
        `SELECT wanted.id, used.*, EXISTS (SELECT FROM ap2_revocations WHERE open_id = wanted.id) AS is_revoked
         FROM unnest($1::text[]) AS wanted (id), LATERAL (
           SELECT coalesce(sum(cents), 0)::text AS cents, count(*)::int, max(decided_at) AS last FROM payments
           WHERE ap2_open_id = wanted.id AND status || '' IN ${COUNTED_STATUSES}
         ) AS used`,
        [ids],
      ),
      sql.query<{ id: string }>('SELECT ap2_closed_id AS id FROM payments WHERE ap2_closed_id = ANY($1)', [
        chains.map(({ closedMandateId }) => closedMandateId),
      ]),
    ]);
    for (const { id, cents, count, last, is_revoked } of rows) {
      read.usages.set(id, { cents: BigInt(cents), count, lastMs: last?.getTime() });
      if (is_revoked) read.revoked.add(id);
    }
    for (const { id } of used) read.usedClosedIds.add(id);
    return read;
  }

  standingOf({ openMandateId = '', closedMandateId = '' } = {}): {
    usage: OpenMandateUsage;
    isRevoked: boolean;
    isUsed: boolean;
  } {
    return {
      usage: this.usages.get(openMandateId) ?? UNUSED,
      isRevoked: this.revoked.has(openMandateId),
      isUsed: this.usedClosedIds.has(closedMandateId),
    };
  }

  /** Takes note of a payment that this transaction has reserved. */
  count({ ap2_open_id: id, ap2_closed_id: closedId, cents, decided_at }: PaymentRow): void {
    if (id === null || closedId === null) return;
    const before = this.usages.get(id) ?? UNUSED;
    this.usages.set(id, {
      cents: before.cents + BigInt(cents),
      count: before.count + 1,
      lastMs: Date.parse(decided_at),
    });
    this.usedClosedIds.add(closedId);
  }
}
