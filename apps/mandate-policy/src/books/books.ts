import { BUDGET_USE, type BudgetUse, type OutlayEvent } from '#contracts';
import type { Sql } from '#eventing';
import { move } from '#mandate-rules';
import { readAccounts, usedBy, writeAccounts, type Account } from './account.js';
import {
  insertPaymentRows,
  readPaymentRows,
  rowOfDecision,
  updatePaymentRows,
  type DecisionType,
  type PaymentRow,
} from './payment-row.js';

export type PaymentEventType =
  DecisionType | 'outlay.payment.rejected.v1' | 'outlay.payment.hold-expired.v1' | 'outlay.payment.booked.v1';

/**
 * The accounts and payments that one transaction works on, in memory. Deciding and rebuilding both change them only
 * through `apply`, so a replay gives what was there. The caller holds their streams' locks.
 */
export class Books {
  private readonly accounts: Map<string, Account>;
  private readonly payments: Map<string, PaymentRow>;
  private readonly stored: ReadonlySet<Account | PaymentRow>;
  private readonly added = new Set<string>();

  constructor(accounts: readonly Account[], payments: readonly PaymentRow[] = []) {
    this.accounts = new Map(accounts.map((account) => [account.id, account]));
    this.payments = new Map(payments.map((payment) => [payment.id, payment]));
    this.stored = new Set([...accounts, ...payments]);
  }

  /** Loads these payments with their accounts, and any further accounts. */
  static async load(
    sql: Sql,
    paymentIds: readonly string[],
    accountIds: readonly string[] = [],
  ): Promise<Books> {
    const payments = await readPaymentRows(sql, paymentIds);
    return new Books(
      await readAccounts(sql, [...accountIds, ...payments.flatMap(({ accounts }) => accounts)]),
      payments,
    );
  }

  account(id: string): Account {
    const account = this.accounts.get(id);
    if (!account) throw new RangeError(`There is no budget ${id}`);
    return account;
  }

  payment(id: string): PaymentRow {
    const payment = this.payments.get(id);
    if (!payment) throw new RangeError(`There is no payment ${id}`);
    return payment;
  }

  /** For meters, which are a cache and follow from no event. */
  replaceAccount(account: Account): void {
    this.accounts.set(account.id, account);
  }

  apply(event: OutlayEvent<PaymentEventType>): PaymentRow {
    const id = event.data.paymentId;
    switch (event.type) {
      case 'outlay.payment.approved.v1':
        if (!event.data.review) return this.add(rowOfDecision(event));
        return this.change(id, {
          status: 'approved',
          review: event.data.review,
          approval_position: event.streamposition,
          approved_at: event.time,
        });
      case 'outlay.payment.held.v1':
      case 'outlay.payment.denied.v1':
        return this.add(rowOfDecision(event));
      case 'outlay.payment.rejected.v1': {
        const { review, breaches } = event.data;
        return this.change(id, { status: 'rejected', review, status_detail: breaches?.[0]?.message ?? null });
      }
      case 'outlay.payment.hold-expired.v1':
        return this.change(id, { status: 'expired', status_detail: 'No approver answered in time.' });
      case 'outlay.payment.booked.v1': {
        const { outcome, outcomePosition } = event.data;
        return this.change(id, {
          status: outcome.status,
          outcome,
          outcome_position: outcomePosition,
          status_detail: outcome.detail ?? null,
        });
      }
    }
  }

  private add(payment: PaymentRow): PaymentRow {
    this.added.add(payment.id);
    this.payments.set(payment.id, payment);
    this.charge(payment, 'none');
    return payment;
  }

  private change(id: string, changes: Partial<PaymentRow>): PaymentRow {
    const before = this.payment(id);
    const payment = { ...before, ...changes };
    this.payments.set(id, payment);
    this.charge(payment, BUDGET_USE[before.status]);
    // Money that has moved is booked even past the cap; only a new reservation must fit.
    for (const account of payment.accounts.map((each) => this.account(each))) {
      const used = usedBy(account);
      this.replaceAccount({ ...account, allowance: used > account.cap ? used : account.cap });
    }
    return payment;
  }

  private charge(payment: PaymentRow, from: BudgetUse): void {
    const to = BUDGET_USE[payment.status];
    if (to === from) return;
    const charge = { cents: BigInt(payment.cents), decidedAtMs: Date.parse(payment.decided_at) };
    for (const account of payment.accounts.map((each) => this.account(each))) {
      this.replaceAccount({ ...account, usage: move(account.usage, charge, from, to) });
    }
  }

  async save(sql: Sql): Promise<void> {
    const changed = [...this.payments.values()].filter((payment) => !this.stored.has(payment));
    const added = changed.filter(({ id }) => this.added.has(id));
    const updated = changed.filter(({ id }) => !this.added.has(id));
    const accounts = [...this.accounts.values()].filter((account) => !this.stored.has(account));
    await Promise.all([
      insertPaymentRows(sql, added),
      updatePaymentRows(sql, updated),
      writeAccounts(sql, accounts),
    ]);
  }
}
