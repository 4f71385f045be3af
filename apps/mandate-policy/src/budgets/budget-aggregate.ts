import { BUDGET_USE, isFinal, type OutlayEvent } from '#contracts';
import type { Sql } from '#eventing';
import { charged, feeTaken } from '#spending';
import { fileBills, type RowChange } from '../bills/bill-rows.js';
import { lockBudgets, usedBy, writeBudgets, type Budget } from './budget.js';
import {
  feeColumnsOf,
  insertPaymentRows,
  readPaymentRows,
  rowOfDecision,
  updatePaymentRows,
  type DecisionType,
  type GivenApproval,
  type PaymentRow,
} from './payment-row.js';
import { isSharedBudgetId, sharedBudgetId } from './shared-budget.js';
import { adjustSharedTotals } from './shared-totals.js';
import { adjustUnattended } from './unattended.js';

export type PaymentEventType =
  | DecisionType
  | 'payment.rejected'
  | 'payment.hold-expired'
  | 'payment.booked'
  | 'payment.approval-given'
  | 'payment.hold-amended';

/**
 * The budgets and payments that one transaction works on, in memory. Deciding and rebuilding both change them only
 * through `apply`, so a replay gives what was there. The caller holds their streams' locks.
 */
export class BudgetAggregate {
  private readonly budgets: Map<string, Budget>;
  private readonly payments: Map<string, PaymentRow>;
  private readonly storedBudgets: Set<Budget>;
  private readonly storedPayments: ReadonlyMap<string, PaymentRow>;

  constructor(
    budgets: readonly Budget[],
    payments: readonly PaymentRow[] = [],
    private readonly leavesShared = false,
  ) {
    this.budgets = new Map(budgets.map((budget) => [budget.id, budget]));
    this.payments = new Map(payments.map((payment) => [payment.id, payment]));
    this.storedBudgets = new Set(budgets);
    this.storedPayments = new Map(this.payments);
  }

  /** Loads these payments with their budgets, and any further budgets. Shared ones are left to `chargeShared`. */
  static async load(
    sql: Sql,
    paymentIds: readonly string[],
    budgetIds: readonly string[] = [],
  ): Promise<BudgetAggregate> {
    const payments = await readPaymentRows(sql, paymentIds);
    return new BudgetAggregate(
      await lockBudgets(
        sql,
        [...budgetIds, ...payments.flatMap(({ budget_ids: ids }) => ids)].filter(
          (id) => !isSharedBudgetId(id),
        ),
      ),
      payments,
      true,
    );
  }

  /**
   * Books in shared budgets what aggregates from `load` have saved. Other mandates wait for these locks, so they are taken
   * when the rest of the work is done. Until the commit, those mandates see the payments and the budget as they were.
   */
  static async chargeShared(sql: Sql, saved: readonly RowChange<PaymentRow>[]): Promise<void> {
    const changes = saved.filter(({ after }) => after.budget_ids.some(isSharedBudgetId));
    if (changes.length === 0) return;
    const ids = changes.flatMap(({ after }) => after.budget_ids.filter(isSharedBudgetId));
    const shared = new BudgetAggregate(await lockBudgets(sql, ids));
    for (const { before, after } of changes) {
      if (before) shared.suppose(before, -1);
      shared.suppose(after, 1);
    }
    await Promise.all([writeBudgets(sql, [...shared.budgets.values()]), adjustSharedTotals(sql, changes)]);
  }

  budget(id: string): Budget {
    const budget = this.budgets.get(id);
    if (!budget) throw new RangeError(`There is no budget ${id}`);
    return budget;
  }

  payment(id: string): PaymentRow {
    const payment = this.payments.get(id);
    if (!payment) throw new RangeError(`There is no payment ${id}`);
    return payment;
  }

  /** Takes in a budget that was read later than the others. */
  adopt(budget: Budget): void {
    this.budgets.set(budget.id, budget);
    this.storedBudgets.add(budget);
  }

  /** Reserves or frees a payment in those of its budgets that are loaded, to see what would follow. Do not save afterwards. */
  suppose(payment: PaymentRow, sign: 1 | -1): void {
    const held = payment.budget_ids.filter((id) => this.budgets.has(id));
    this.charge({ ...payment, budget_ids: held }, sign);
  }

  /** For meters, which are a cache and follow from no event. */
  replaceBudget(budget: Budget): void {
    this.budgets.set(budget.id, budget);
  }

  apply(event: OutlayEvent<PaymentEventType>): PaymentRow {
    const id = event.data.paymentId;
    switch (event.type) {
      case 'payment.approved':
        if (!event.data.review) return this.add(event);
        return this.change(id, {
          status: 'approved',
          ...feeColumnsOf(event.data.feeAllowance),
          review: { by: event.data.review.by, note: event.data.review.note },
          approvals: event.data.approvers
            ? this.withApproval(id, { ...event.data.review, at: event.time })
            : null,
          approval_position: event.streamposition,
          approved_at: event.time,
          deadline: event.data.deadline,
        });
      case 'payment.held':
      case 'payment.denied':
        return this.add(event);
      case 'payment.approval-given':
        return this.change(id, {
          approvals: this.withApproval(id, { ...event.data.review, at: event.time }),
        });
      case 'payment.hold-amended': {
        const payment = this.payment(id);
        const added = event.data.budgets.map(({ name }) => sharedBudgetId(name));
        const approvals = { tiers: event.data.tiers, given: payment.approvals?.given ?? [] };
        return this.change(id, { budget_ids: [...payment.budget_ids, ...added], approvals });
      }
      case 'payment.rejected': {
        const { review, breaches } = event.data;
        return this.change(id, { status: 'rejected', review, status_detail: breaches?.[0]?.message ?? null });
      }
      case 'payment.hold-expired':
        return this.change(id, { status: 'expired', status_detail: 'No approver answered in time.' });
      case 'payment.booked': {
        const { outcome, outcomePosition, stop } = event.data;
        const { status, repeat_positions: repeats, fee_allowance: allowance, currency } = this.payment(id);
        return this.change(id, {
          fee_cents: String(
            feeTaken(BigInt(allowance ?? 0), outcome.fee, currency, outcome.status === 'paid'),
          ),
          repeat_positions: status === outcome.status ? [...(repeats ?? []), event.streamposition] : repeats,
          status: outcome.status,
          outcome: { ...outcome, stop },
          ...(isFinal(outcome.status) && { deadline: null }),
          outcome_position: outcomePosition,
          status_detail: outcome.detail ?? null,
        });
      }
    }
  }

  private withApproval(id: string, approval: GivenApproval): PaymentRow['approvals'] {
    const { approvals } = this.payment(id);
    return { ...approvals, given: [...(approvals?.given ?? []), approval] };
  }

  private add(event: OutlayEvent<DecisionType>): PaymentRow {
    const payment = rowOfDecision(event);
    this.payments.set(payment.id, payment);
    this.charge(payment, 1);
    // Earlier releases left fees out, so what they allowed may not fit beside those.
    if (event.data.standings[0]?.budget.fees === undefined) this.admit(payment);
    return payment;
  }

  private change(id: string, changes: Partial<PaymentRow>): PaymentRow {
    const before = this.payment(id);
    const payment = { ...before, ...changes };
    this.payments.set(id, payment);
    this.charge(before, -1);
    this.charge(payment, 1);
    this.admit(payment);
    return payment;
  }

  /** Money that has moved is booked even past the cap; only a new reservation must fit. */
  private admit(payment: PaymentRow): void {
    for (const budget of this.budgetsOf(payment)) {
      const used = usedBy(budget);
      this.replaceBudget({ ...budget, allowance: used > budget.cap ? used : budget.cap });
    }
  }

  private charge(payment: PaymentRow, sign: 1 | -1): void {
    const use = BUDGET_USE[payment.status];
    if (use === 'none') return;
    const [cents, feeCents] = [BigInt(payment.cents), BigInt(payment.fee_cents)];
    const charge = { use, cents, feeCents, decidedAtMs: Date.parse(payment.decided_at) };
    for (const budget of this.budgetsOf(payment)) {
      this.replaceBudget({ ...budget, usage: charged(budget.usage, charge, sign) });
    }
  }

  private budgetsOf({ budget_ids: ids }: PaymentRow): Budget[] {
    return ids.filter((id) => !this.leavesShared || !isSharedBudgetId(id)).map((id) => this.budget(id));
  }

  /** Gives the payments that have changed. */
  async save(sql: Sql): Promise<RowChange<PaymentRow>[]> {
    const changes = [...this.payments.values()]
      .map((after) => ({ before: this.storedPayments.get(after.id), after }))
      .filter(({ before, after }) => before !== after);
    const rows = (areNew: boolean): PaymentRow[] =>
      changes.filter(({ before }) => areNew === !before).map(({ after }) => after);
    await Promise.all([
      insertPaymentRows(sql, rows(true)),
      updatePaymentRows(sql, rows(false)),
      writeBudgets(
        sql,
        [...this.budgets.values()].filter((budget) => !this.storedBudgets.has(budget)),
      ),
      fileBills(sql, changes),
      adjustUnattended(sql, changes),
      !this.leavesShared && adjustSharedTotals(sql, changes),
    ]);
    return changes;
  }
}
