import type { OutlayEvent } from '#contracts';
import type { Sql } from '#eventing';
import {
  charge,
  chargeOf,
  evolve,
  isSharedBudgetId,
  SpendingState,
  type PaymentEventType,
  type PaymentRow,
} from '#spending';
import { fileBills, type RowChange } from '../bills/bill-rows.js';
import { writeBudgets } from './budget-rows.js';
import { lockNames } from '../locks.js';
import { writeMeters } from './meters.js';
import { insertPaymentRows, readPaymentRows, updatePaymentRows } from './payment-rows.js';
import { StoredState } from './stored-state.js';
import { writeDatedSums } from './timelines.js';

export type PaymentChange = RowChange<PaymentRow>;

const budgetIdsIn = (changes: readonly PaymentChange[]): string[] => [
  ...new Set(changes.flatMap(({ after }) => after.budget_ids)),
];

function writePayments(sql: Sql, changes: readonly PaymentChange[]): Promise<unknown> {
  const rows = (areNew: boolean): PaymentRow[] =>
    changes.filter(({ before }) => areNew === !before).map(({ after }) => after);
  return Promise.all([
    insertPaymentRows(sql, rows(true)),
    updatePaymentRows(sql, rows(false)),
    fileBills(sql, changes),
  ]);
}

/** Takes what decisions have changed out of the state, which the next batch may then use, and gives the step that writes it. */
export function takeDecisions(state: SpendingState): (sql: Sql) => Promise<unknown> {
  const changes = [...state.payments.values()].map((after) => ({ before: undefined, after }));
  const budgets = budgetIdsIn(changes.filter(({ after }) => after.verdict !== 'DENY')).map((id) =>
    state.budget(id),
  );
  const meters = state.meters.takeChanged();
  state.payments.clear();
  return (sql) =>
    Promise.all([
      writePayments(sql, changes),
      writeBudgets(sql, budgets, false),
      writeMeters(sql, meters),
      writeDatedSums(sql, changes),
    ]);
}

/** Changes payments by what has happened to them, under their roots' locks. Give the changes to `chargeBudgets`. */
export class PaymentUpdate {
  private readonly state = new SpendingState();

  private constructor(private readonly stored: ReadonlyMap<string, PaymentRow>) {
    for (const [id, row] of stored) this.state.payments.set(id, row);
  }

  static async read(sql: Sql, ids: readonly string[]): Promise<PaymentUpdate> {
    return new PaymentUpdate(new Map((await readPaymentRows(sql, ids)).map((row) => [row.id, row])));
  }

  payment(id: string): PaymentRow {
    return this.state.payment(id);
  }

  apply(event: OutlayEvent<PaymentEventType>): PaymentRow {
    return evolve(this.state, event);
  }

  async save(sql: Sql): Promise<PaymentChange[]> {
    const changes = [...this.state.payments.values()]
      .map((after) => ({ before: this.stored.get(after.id), after }))
      .filter(({ before, after }) => before !== after);
    await writePayments(sql, changes);
    return changes;
  }
}

/** Other mandates wait for a shared budget's lock, so this comes when the rest of the work is done. It books even past a cap. */
export async function chargeBudgets(sql: Sql, changes: readonly PaymentChange[]): Promise<SpendingState> {
  const state = new StoredState();
  const ids = budgetIdsIn(changes);
  await Promise.all([lockNames(sql, ids.filter(isSharedBudgetId)), state.readBudgets(sql, ids)]);
  const charges = changes.map(({ before, after }) => [before && chargeOf(before), chargeOf(after)] as const);
  await state.readMetersOf(
    sql,
    charges.map(([, after]) => after).filter(({ recipient }) => recipient !== ''),
  );
  for (const [before, after] of charges) {
    if (before) charge(state, before, -1);
    charge(state, after, 1);
  }
  await Promise.all([
    writeBudgets(
      sql,
      ids.map((id) => state.budget(id)),
      true,
    ),
    writeMeters(sql, state.meters.takeChanged()),
    writeDatedSums(sql, changes),
  ]);
  return state;
}
