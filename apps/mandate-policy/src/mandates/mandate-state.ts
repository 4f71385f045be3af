import type { MandateStatus } from '#contracts';
import type { Sql } from '#eventing';
import { windowsOf, type Link, type Usage } from '#spending';
import { BudgetAggregate } from '../budgets/budget-aggregate.js';
import { BUDGET_COLUMNS, budgetFrom, type BudgetRow } from '../budgets/budget.js';
import { advanceMeters } from '../budgets/meters.js';
import { ANY_MISDATED, MisdatedPayments } from '../budgets/misdated-payments.js';
import { chainOf, rootOf, type MandateRecord } from './mandate.repository.js';

/**
 * Ends every transaction that approves or holds. A freeze takes the conflicting lock, so it waits only for those that are
 * committing. One that a freeze has overtaken fails here, runs again, and then sees it.
 */
export const respectFreeze = (sql: Sql): Promise<unknown> => sql.query('SELECT respect_freeze()');

interface Stop {
  readonly id: string;
  readonly status: MandateStatus;
  readonly superseded_by: string | null;
  /** For a superseded version. */
  readonly in_force: string | null;
}

interface StateRow {
  readonly now: Date;
  readonly frozen: boolean;
  readonly misdated: boolean;
  readonly stops: Stop[] | null;
  readonly budgets: BudgetRow[] | null;
}

const STRONGEST_FIRST: readonly MandateStatus[] = ['revoked', 'superseded', 'paused'];

/** How some mandates stand at one instant: all that can change about them. */
export class MandateState {
  private constructor(
    readonly budgets: BudgetAggregate,
    readonly frozen: boolean,
    /** By the database's clock. */
    readonly nowMs: number,
    readonly misdated: MisdatedPayments,
    private readonly stops: ReadonlyMap<string, Stop>,
  ) {}

  /** Call it after asking for the roots' locks: the clock is read once they are held, so that time runs forward within a stream. */
  static async read(sql: Sql, records: readonly MandateRecord[]): Promise<MandateState> {
    const members = [...new Map(records.flatMap(chainOf).map((mandate) => [mandate.id, mandate])).values()];
    const [row] = (await sql.query<StateRow>(
      `SELECT clock_timestamp() AS now, EXISTS (SELECT FROM spending_freeze) AS frozen, ${ANY_MISDATED} AS misdated,
         (SELECT json_agg(stop) FROM (
           SELECT id, status, superseded_by, (
             SELECT id FROM mandates AS newest
             WHERE mandates.status = 'superseded' AND root_id = mandates.root_id AND task IS NULL AND status <> 'superseded'
           ) AS in_force
           FROM mandates WHERE id = ANY($1) AND status <> 'active'
         ) AS stop) AS stops,
         (SELECT json_agg(budget) FROM (SELECT ${BUDGET_COLUMNS} FROM budgets WHERE id = ANY($2)) AS budget) AS budgets`,
      [members.map(({ id }) => id), members.map(({ budgetId }) => budgetId)],
    )) as [StateRow];
    const nowMs = row.now.getTime();
    const budgets = new BudgetAggregate((row.budgets ?? []).map(budgetFrom));
    const metered = members.map(({ rootId, budgetId, terms }) => ({
      rootId,
      budgetId,
      windows: windowsOf(terms, nowMs),
    }));
    const misdated = new MisdatedPayments(row.misdated);
    await Promise.all([advanceMeters(sql, budgets, metered), misdated.read(sql, metered)]);
    return new MandateState(
      budgets,
      row.frozen,
      nowMs,
      misdated,
      new Map(row.stops?.map((stop) => [stop.id, stop])),
    );
  }

  usage(budgetId: string): Usage {
    return this.misdated.addTo(this.budgets.budget(budgetId).usage, budgetId);
  }

  links(mandate: MandateRecord, extend: (usage: Usage, budgetId: string) => Usage): Link[] {
    return chainOf(mandate).map((member) => ({
      mandateId: member.id,
      terms: member.terms,
      status: this.ownStatus(member),
      successor: this.successor(member),
      usage: extend(this.usage(member.budgetId), member.budgetId),
    }));
  }

  ownStatus({ id }: MandateRecord): MandateStatus {
    return this.stops.get(id)?.status ?? 'active';
  }

  /** A stop of any ancestor stops a task. */
  status(mandate: MandateRecord): MandateStatus {
    const statuses = chainOf(mandate).map((member) => this.ownStatus(member));
    return STRONGEST_FIRST.find((status) => statuses.includes(status)) ?? 'active';
  }

  supersededBy({ id }: MandateRecord): string | null {
    return this.stops.get(id)?.superseded_by ?? null;
  }

  /** The version in force, if the one that this is under has been superseded. */
  successor(mandate: MandateRecord): string | undefined {
    return this.stops.get(rootOf(mandate).id)?.in_force ?? undefined;
  }
}
