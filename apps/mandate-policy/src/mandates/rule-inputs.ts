import type { Caller, Payee, ProposalFacts } from '#contracts';
import type { Sql } from '#eventing';
import {
  billFor,
  payeeIn,
  scopedWindowsOf,
  scopedWindowsOfTiers,
  tiersOf,
  windowsOf,
  type Bill,
  type Link,
  type Listing,
  type RuleContext,
} from '#spending';
import { EarlierPayments } from '../bills/earlier-payments.js';
import { lockBudgets } from '../budgets/budget.js';
import { advanceMeters } from '../budgets/meters.js';
import { isReadableBy, type PaymentRow } from '../budgets/payment-row.js';
import { ScopedMeters, type ScopedMeter } from '../budgets/scoped-meters.js';
import {
  isSharedBudgetId,
  readDefinitions,
  sharedBudgetId,
  type BudgetDefinition,
} from '../budgets/shared-budget.js';
import { AccountStandings } from '../directory/account-standings.js';
import { lockPayees, readPayees, type Payees } from '../directory/payee-rows.js';
import { listingOf } from '../directory/payee-state.js';
import { lockRecipients } from '../directory/recipient-locks.js';
import type { MandateState } from './mandate-state.js';
import { chainOf, rootOf, type MandateRecord } from './mandate.repository.js';

export interface Subject {
  readonly mandate: MandateRecord;
  readonly facts: Omit<ProposalFacts, 'mandateId'>;
  readonly evidenceDigest?: string | undefined;
  /** The answer names only earlier payments that this caller may read. */
  readonly reader?: Caller | undefined;
  /** For a hold. */
  readonly paymentId?: string | undefined;
}

export interface Reading {
  /** Those that the transaction may free. */
  readonly payments?: readonly PaymentRow[];
  /** For what may let money leave: it locks the recipients, and reads their earlier bills and their standing. */
  readonly guardsRecipients?: boolean;
  /** False for what lets no money leave, and is judged again before any does. */
  readonly locksPayees?: boolean;
}

/** Whom a subject would pay, and the totals that it is judged by. */
interface Aim {
  readonly listing: Listing | undefined;
  readonly payee: Payee | undefined;
  readonly bill: Bill | undefined;
  readonly meters: readonly ScopedMeter[];
}

/** The groups through which a proposal's payee may be allowed. There are none where every level lists it itself. */
function groupsFor({ mandate, facts }: Subject): string[] {
  const chain = chainOf(mandate);
  const groups = chain.flatMap(({ terms }) => terms.payeeGroups ?? []);
  const isListed =
    groups.length === 0 || chain.every(({ terms }) => terms.payees.some(({ id }) => id === facts.payee));
  return isListed || facts.payee === undefined ? [] : groups;
}

const hasScopedTerms = ({ mandate }: Subject): boolean =>
  chainOf(mandate).some(({ terms }) => tiersOf(terms).length > 0 || terms.limits?.some(({ per }) => per));

/**
 * All that the rules need beyond a mandate's own budget: shared budgets, the directory, earlier bills and totals by payee.
 * Locks are always taken in one order, so that nothing deadlocks: root mandates, shared budgets, payees, then recipients.
 */
export class RuleInputs {
  private constructor(
    private readonly state: MandateState,
    private readonly definitions: ReadonlyMap<string, BudgetDefinition>,
    private readonly aims: ReadonlyMap<Subject, Aim>,
    private readonly scoped: ScopedMeters,
    private readonly earlier: EarlierPayments,
    private readonly accounts: AccountStandings,
  ) {}

  static async read(
    sql: Sql,
    state: MandateState,
    subjects: readonly Subject[],
    { payments = [], guardsRecipients = false, locksPayees = true }: Reading,
  ): Promise<RuleInputs> {
    const { nowMs } = state;
    const names = [...new Set(subjects.flatMap(({ mandate }) => rootOf(mandate).terms.budgets ?? []))];
    const payeeIds = (some: readonly Subject[]): string[] =>
      some.filter((subject) => groupsFor(subject).length > 0).map(({ facts }) => facts.payee ?? '');
    // A mandate's own totals need only its root's lock, so they are summed before any lock that other agents share.
    const scoped = new ScopedMeters(state.misdated);
    const metered = subjects.filter(hasScopedTerms);
    const ofDirectory = payeeIds(metered);
    const unlocked: Payees =
      ofDirectory.length > 0 ? await readPayees(sql, ofDirectory) : new Map<string, never>();
    const [, locked, definitions, payees] = await Promise.all([
      scoped.read(
        sql,
        metered.flatMap((subject) => aimOf(subject, unlocked, new Map(), nowMs).meters),
      ),
      lockBudgets(sql, [
        ...names.map(sharedBudgetId),
        ...payments.flatMap(({ budget_ids: ids }) => ids.filter(isSharedBudgetId)),
      ]),
      readDefinitions(sql, names),
      (locksPayees ? lockPayees : readPayees)(sql, payeeIds(subjects)),
    ]);
    for (const budget of locked) state.budgets.adopt(budget);
    const byName = new Map(definitions.map((definition) => [definition.name, definition]));
    const aims = new Map(subjects.map((subject) => [subject, aimOf(subject, payees, byName, nowMs)]));
    const bills = guardsRecipients ? [...aims.values()].flatMap(({ bill }) => bill ?? []) : [];
    const recipients = [...new Set(bills.map(({ recipient }) => recipient))];
    const shared = definitions.map((each) => ({
      budgetId: sharedBudgetId(each.name),
      windows: windowsOf(each, nowMs),
    }));
    // One round trip, with the lock first.
    const [, earlier, accounts] = await Promise.all([
      lockRecipients(sql, recipients),
      EarlierPayments.read(sql, bills),
      AccountStandings.read(sql, recipients, nowMs),
      scoped.read(
        sql,
        [...aims.values()].flatMap(({ meters }) => meters),
      ),
      advanceMeters(sql, state.budgets, shared),
      state.misdated.read(sql, shared),
    ]);
    await earlier.searchLinked(sql, (recipient) => accounts.linkedTo(recipient));
    return new RuleInputs(state, byName, aims, scoped, earlier, accounts);
  }

  aim(subject: Subject): Aim {
    const aim = this.aims.get(subject);
    if (!aim) throw new RangeError('Nothing was read for this proposal');
    return aim;
  }

  links(subject: Subject): Link[] {
    const { meters } = this.aim(subject);
    return this.state.links(subject.mandate, (usage, budgetId) =>
      this.scoped.beside(usage, budgetId, meters),
    );
  }

  context(subject: Subject): RuleContext {
    const { nowMs, frozen } = this.state;
    const { listing, payee, bill, meters } = this.aim(subject);
    const { reader, paymentId } = subject;
    const { terms } = rootOf(subject.mandate);
    const budgets = terms.budgets?.map((name) => {
      const definition = this.definitions.get(name);
      if (!definition) throw new RangeError(`There is no budget ${name}`);
      const id = sharedBudgetId(name);
      return { ...definition, usage: this.scoped.beside(this.state.usage(id), id, meters) };
    });
    if (!bill) return { nowMs, frozen, listing, budgets };
    const resemblances = this.earlier
      .resembling(
        bill,
        {
          nowMs,
          terms,
          isOfDirectory: payee === listing,
          linkedRecipients: this.accounts.linkedTo(bill.recipient),
        },
        paymentId,
      )
      .map((each) => ({
        ...each,
        isReadable: reader !== undefined && isReadableBy(reader, each.earlier.row),
        rejectionNote: each.earlier.row.review?.note,
      }));
    return {
      nowMs,
      frozen,
      listing,
      budgets,
      resemblances,
      account: this.accounts.of(bill.recipient, bill.agent),
    };
  }

  /** Takes note of a payment that this transaction has reserved or freed. */
  count(payment: PaymentRow, sign: 1 | -1): void {
    this.scoped.count(payment, sign);
  }

  /** Takes note of a new payment, which the rest of its batch may repeat. */
  add(subject: Subject, payment: PaymentRow): void {
    this.count(payment, 1);
    this.earlier.add(payment, this.aim(subject).bill as Bill);
  }
}

function aimOf(
  subject: Subject,
  payees: Payees,
  definitions: ReadonlyMap<string, BudgetDefinition>,
  nowMs: number,
): Aim {
  const { mandate, facts, evidenceDigest } = subject;
  const chain = chainOf(mandate);
  const { rootId, terms } = rootOf(mandate);
  const inDirectory = payees.get(facts.payee ?? '');
  const listing = inDirectory && listingOf(inDirectory, groupsFor(subject));
  const payee = payeeIn(terms, facts.payee, listing);
  const bill = payee && billFor(payee, facts, { rootId, agent: terms.agent, evidenceDigest });
  const target = { ...facts, recipient: bill?.recipient };
  const path = chain.map(({ budgetId }) => budgetId);
  const limited = [
    ...chain.map(
      (member, depth) =>
        [member.terms, { budgetId: member.budgetId, path: path.slice(0, depth + 1) }] as const,
    ),
    ...(terms.budgets ?? []).map(
      (name) => [definitions.get(name), { budgetId: sharedBudgetId(name), path: [] }] as const,
    ),
  ];
  const tiers = chain.flatMap((member) => tiersOf(member.terms));
  const meters = [
    ...limited.flatMap(([limits, owner]) =>
      (limits ? scopedWindowsOf(limits, target, nowMs) : []).map((window) => ({ ...window, ...owner })),
    ),
    ...scopedWindowsOfTiers(tiers, target, nowMs).map((window) => ({
      ...window,
      budgetId: rootId,
      path: [rootId],
    })),
  ];
  return { listing, payee, bill, meters };
}
