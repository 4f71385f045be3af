import type { ProposalFacts } from '#contracts';
import { columnsOf, type Sql } from '#eventing';
import {
  directoryInvoiceKeyOf,
  limitOfTier,
  tiersOf,
  windowsOf,
  type Link,
  type Listing,
  type RuleContext,
} from '#mandate-rules';
import { lockBudgets } from '../budgets/budget.js';
import { advanceMeters } from '../budgets/meters.js';
import { COUNTED_STATUSES, type PaymentRow } from '../budgets/payment-row.js';
import { ScopedMeters, scopedMetersOf, type ScopedMeter } from '../budgets/scoped-meters.js';
import {
  isSharedBudgetId,
  readDefinitions,
  sharedBudgetId,
  type BudgetDefinition,
} from '../budgets/shared-budget.js';
import { lockPayees, type Payees } from '../directory/payee-rows.js';
import { listingOf } from '../directory/payee-state.js';
import type { MandateState } from './mandate-state.js';
import { chainOf, rootOf, type MandateRecord } from './mandate.repository.js';

export interface Subject {
  readonly mandate: MandateRecord;
  readonly facts: Omit<ProposalFacts, 'mandateId'>;
}

/** The groups through which a proposal's payee may be allowed. There are none where every level lists it itself. */
function groupsFor({ mandate, facts }: Subject): string[] {
  const chain = chainOf(mandate);
  const groups = chain.flatMap(({ terms }) => terms.payeeGroups ?? []);
  const isListed =
    groups.length === 0 || chain.every(({ terms }) => terms.payees.some(({ id }) => id === facts.payee));
  return isListed || facts.payee === undefined ? [] : groups;
}

/**
 * All that the rules need beyond a mandate's own budget: shared budgets, the directory, and totals by payee.
 * Locks are always taken in one order, so that nothing deadlocks: root mandates, then shared budgets, then payees.
 */
export class RuleInputs {
  private constructor(
    private readonly state: MandateState,
    private readonly definitions: ReadonlyMap<string, BudgetDefinition>,
    private readonly payees: Payees,
    private readonly scoped: ScopedMeters,
    private readonly invoiceHolders: Map<string, string>,
  ) {}

  /** `payments` are those that the transaction may free. For mandates with none of these terms it asks the database nothing. */
  static async read(
    sql: Sql,
    state: MandateState,
    subjects: readonly Subject[],
    payments: readonly PaymentRow[] = [],
  ): Promise<RuleInputs> {
    const names = [...new Set(subjects.flatMap(({ mandate }) => rootOf(mandate).terms.budgets ?? []))];
    const listed = subjects.filter((subject) => groupsFor(subject).length > 0).map(({ facts }) => facts);
    const [locked, definitions, payees, invoiceHolders] = await Promise.all([
      lockBudgets(sql, [
        ...names.map(sharedBudgetId),
        ...payments.flatMap(({ budget_ids: ids }) => ids.filter(isSharedBudgetId)),
      ]),
      readDefinitions(sql, names),
      lockPayees(
        sql,
        listed.map(({ payee = '' }) => payee),
      ),
      readInvoiceHolders(sql, listed),
    ]);
    for (const budget of locked) state.budgets.adopt(budget);
    const byName = new Map(definitions.map((definition) => [definition.name, definition]));
    const [scoped] = await Promise.all([
      ScopedMeters.read(
        sql,
        subjects.flatMap((subject) => scopedMetersFor(subject, byName, state.nowMs)),
      ),
      advanceMeters(
        sql,
        state.budgets,
        definitions.map((each) => ({
          budgetId: sharedBudgetId(each.name),
          windows: windowsOf(each, state.nowMs),
        })),
      ),
    ]);
    return new RuleInputs(state, byName, payees, scoped, invoiceHolders);
  }

  links({ mandate, facts }: Subject): Link[] {
    return this.state.links(mandate, (usage, budgetId) => this.scoped.beside(usage, budgetId, facts));
  }

  context(subject: Subject): RuleContext {
    const { nowMs, frozen } = this.state;
    const listing = this.listing(subject);
    const budgets = rootOf(subject.mandate).terms.budgets?.map((name) => {
      const definition = this.definitions.get(name);
      if (!definition) throw new RangeError(`There is no budget ${name}`);
      const id = sharedBudgetId(name);
      return {
        ...definition,
        usage: this.scoped.beside(this.state.budgets.budget(id).usage, id, subject.facts),
      };
    });
    const invoiceHeldBy = listing && this.invoiceHolders.get(directoryInvoiceKeyOf(subject.facts) ?? '');
    return { nowMs, frozen, listing, budgets, invoiceHeldBy };
  }

  private listing(subject: Subject): Listing | undefined {
    const payee = this.payees.get(subject.facts.payee ?? '');
    return payee && listingOf(payee, groupsFor(subject));
  }

  /** Takes note of a payment that this transaction has reserved or freed. */
  count(payment: PaymentRow, sign: 1 | -1): void {
    this.scoped.count(payment, sign);
    const key = directoryInvoiceKeyOf({
      payee: payment.payee ?? undefined,
      invoice: payment.invoice ?? undefined,
    });
    if (key !== undefined && sign > 0) this.invoiceHolders.set(key, payment.id);
  }
}

function scopedMetersFor(
  { mandate, facts }: Subject,
  definitions: ReadonlyMap<string, BudgetDefinition>,
  nowMs: number,
): ScopedMeter[] {
  const chain = chainOf(mandate);
  const { budgetId: rootBudgetId, terms } = rootOf(mandate);
  const ofTiers = { ...terms, limits: chain.flatMap((member) => tiersOf(member.terms)).flatMap(limitOfTier) };
  return [
    ...chain.flatMap((member) => scopedMetersOf(member.budgetId, member.terms, facts, nowMs)),
    ...scopedMetersOf(rootBudgetId, ofTiers, facts, nowMs),
    ...(terms.budgets ?? []).flatMap((name) => {
      const definition = definitions.get(name);
      return definition ? scopedMetersOf(sharedBudgetId(name), definition, facts, nowMs) : [];
    }),
  ];
}

/**
 * Payments under terms that list the payee's id themselves count too: a supplier's invoices stay paid when it moves into the
 * directory. Of several holders, one that is past its hold comes last and is kept.
 */
async function readInvoiceHolders(
  sql: Sql,
  proposals: readonly Subject['facts'][],
): Promise<Map<string, string>> {
  const invoiced = proposals.filter(({ invoice }) => invoice !== undefined);
  if (invoiced.length === 0) return new Map();
  const rows = await sql.query<{ key: string; id: string }>(
    `SELECT wanted.key, holder.id FROM unnest($1::text[], $2::text[]) AS wanted (key, payee),
     LATERAL (
       SELECT id, payee, status FROM payments WHERE invoice_key IS NOT NULL AND without_dashes(invoice_key) = without_dashes(wanted.key) OFFSET 0
     ) AS holder
     WHERE holder.payee = wanted.payee AND status IN ${COUNTED_STATUSES} ORDER BY status <> 'held', id DESC`,
    columnsOf(invoiced, directoryInvoiceKeyOf, ({ payee }) => payee),
  );
  return new Map(rows.map(({ key, id }) => [key, id]));
}
