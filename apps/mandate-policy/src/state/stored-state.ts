import { Conflict, type Sql } from '#eventing';
import {
  chainOf,
  groupsFor,
  eInvoiceOf,
  isSharedBudgetId,
  isWhole,
  resolve,
  rootOf,
  sharedBudgetId,
  spansOfChain,
  SpendingState,
  tiersOf,
  type Charge,
  type MandateRecord,
  type MandateStanding,
  type MeterEntry,
  type MeterId,
  type PaymentRow,
  type Resolved,
  type Span,
  type Subject,
  type Sum,
  usedIn,
} from '#spending';
import { readEarlierBills, readLinkedBills } from '../bills/earlier-payments.js';
import { AccountStandings } from '../directory/account-standings.js';
import { readPayees } from '../directory/payee-rows.js';
import { readBudgets } from './budget-rows.js';
import { lockNames, payeeLock, recipientLock, type Guard } from '../locks.js';
import { addMeters, readMeters } from './meters.js';
import { ANY_MISDATED, sumMisdated } from './misdated-payments.js';
import { readOpenMandates, type Ap2Ids } from './open-mandates.js';
import { readRatesFor } from './rate-rows.js';
import { readDefinitions } from './shared-budgets.js';
import { shiftMeters } from './sums.js';
import { readTimelines } from './timelines.js';

export interface Reading {
  /** Those that the transaction may free. */
  readonly payments?: readonly PaymentRow[];
  readonly ap2?: readonly Ap2Ids[];
  /** For what may let money leave: it guards the recipients, and reads their earlier bills and their standing. */
  readonly guardsRecipients?: boolean;
  /** False for what lets no money leave, and is judged again before any does. */
  readonly guardsPayees?: boolean;
}

const STANDINGS = `
  SELECT clock_timestamp() AS now, EXISTS (SELECT FROM spending_freeze) AS frozen, ${ANY_MISDATED} AS misdated,
    pg_relation_filenode('mandates') AS filenode,
    (SELECT json_object_agg(id, json_build_object('status', status, 'supersededBy', superseded_by, 'inForce', (
      SELECT id FROM mandates AS newest
      WHERE mandates.status = 'superseded' AND root_id = mandates.root_id AND task IS NULL AND status <> 'superseded'
    ))) FROM mandates WHERE id = ANY($1) AND status <> 'active') AS stopped`;

interface StandingsRow {
  readonly now: Date;
  readonly frozen: boolean;
  readonly misdated: boolean;
  readonly filenode: number;
  readonly stopped: Record<string, MandateStanding> | null;
}

const ACTIVE: MandateStanding = { status: 'active', supersededBy: null, inForce: null };

const lacking = (known: ReadonlyMap<string, unknown>, ids: readonly string[]): string[] =>
  [...new Set(ids)].filter((id) => !known.has(id));

const directoryIds = (subjects: readonly Subject[]): string[] =>
  subjects.filter((subject) => groupsFor(subject).length > 0).map(({ facts }) => facts.payee ?? '');

const hasScopedTerms = ({ mandate }: Subject): boolean =>
  chainOf(mandate).some(({ terms }) => tiersOf(terms).length > 0 || terms.limits?.some(({ per }) => per));

/**
 * A spending state that reads from Postgres the parts that it lacks. The caller guards the roots' streams first, and this
 * guards all else. Statements that are started together run in their order, so each guard comes before what it guards.
 */
export class StoredState extends SpendingState {
  /** The database's clock at the last `readMandates`. */
  nowMs = 0;
  /** Settles once the database has every payment that this state has counted. Sums wait for it. */
  saved: Promise<unknown> = Promise.resolve();
  override missed: Map<MeterEntry, Sum> = new Map();
  private hasMisdated = false;
  /** A rebuild moves no stream, but it gives the tables new files. */
  private filenode: number | undefined;
  /** For each budget that has stored meters by payee or recipient: those whose meters were read. */
  private readonly searched = new Map<string, Set<string>>();

  constructor(private readonly guard: Guard = lockNames) {
    super();
  }

  /** The clock is read after the streams, so that time runs forward within each. */
  async readMandates(sql: Sql, records: readonly MandateRecord[]): Promise<void> {
    const chains = [...new Set(records)].map(chainOf);
    const members = chains.flat();
    const ids = lacking(
      this.mandates,
      members.map(({ id }) => id),
    );
    const [rows] = await Promise.all([
      sql.query<StandingsRow>(STANDINGS, [ids]),
      this.readBudgets(
        sql,
        members.map(({ budgetId }) => budgetId),
      ),
    ]);
    const { now, frozen, misdated, filenode, stopped } = rows[0] as StandingsRow;
    if ((this.filenode ??= filenode) !== filenode) throw new Conflict('The tables were rebuilt');
    for (const id of ids) this.mandates.set(id, stopped?.[id] ?? ACTIVE);
    [this.nowMs, this.frozen, this.hasMisdated] = [now.getTime(), frozen, misdated];
    await this.moveMeters(
      sql,
      chains.flatMap((chain) => spansOfChain(chain, this.nowMs)),
    );
  }

  /** All that the rules need beyond `readMandates`: shared budgets, the directory, sums by payee and earlier bills. */
  async readSubjects<Given extends Subject>(
    sql: Sql,
    subjects: readonly Given[],
    { payments = [], ap2 = [], guardsRecipients = false, guardsPayees = true }: Reading,
  ): Promise<(Given & Resolved)[]> {
    if (this.guard === lockNames) await this.sumOwn(sql, subjects.filter(hasScopedTerms));
    if (ap2.length > 0) await this.saved;
    const names = [...new Set(subjects.flatMap(({ mandate }) => rootOf(mandate).terms.budgets ?? []))];
    const shared = [
      ...names.map(sharedBudgetId),
      ...payments.flatMap(({ budget_ids: ids }) => ids.filter(isSharedBudgetId)),
    ];
    const payeeIds = directoryIds(subjects);
    const unknown = lacking(this.payees, payeeIds);
    const [, , , definitions, payees] = await Promise.all([
      readOpenMandates(sql, this, ap2, this.guard),
      this.guard(sql, [...shared, ...(guardsPayees ? payeeIds.map(payeeLock) : [])]),
      this.readBudgets(sql, shared),
      readDefinitions(sql, lacking(this.definitions, names)),
      readPayees(sql, unknown),
    ]);
    for (const definition of definitions) this.definitions.set(definition.name, definition);
    for (const id of unknown) this.payees.set(id, payees.get(id));
    const resolved = subjects.map((subject) => resolve(this, subject, this.nowMs));
    await Promise.all([
      guardsRecipients && this.readRecipients(sql, resolved),
      this.readSums(sql, resolved),
      names.length > 0 && readRatesFor(sql, this, subjects),
    ]);
    return resolved;
  }

  async readBudgets(sql: Sql, ids: readonly string[]): Promise<void> {
    for (const { budget, meters, hasOtherMeters } of await readBudgets(sql, lacking(this.budgets, ids))) {
      this.budgets.set(budget.id, budget);
      addMeters(this.meters, meters);
      if (hasOtherMeters) this.searched.set(budget.id, new Set());
    }
  }

  /** Before a payment is counted, the state needs every stored meter that counts it, whichever terms asked for that one. */
  async readMetersOf(
    sql: Sql,
    charges: readonly (Pick<Charge, 'budgetIds'> & Pick<MeterId, 'payee' | 'recipient'>)[],
  ): Promise<void> {
    const wanted = charges.flatMap(({ budgetIds, payee, recipient }) =>
      budgetIds.flatMap((budgetId) => {
        const [searched, scope] = [this.searched.get(budgetId), `${payee}\n${recipient}`];
        if (!searched || searched.has(scope)) return [];
        searched.add(scope);
        return { budgetId, payee, recipient };
      }),
    );
    addMeters(this.meters, await readMeters(sql, wanted));
  }

  async moveMeters(sql: Sql, spans: readonly Span[]): Promise<void> {
    const shifts = this.meters.advance(spans, (id) => usedIn(this.budget(id)) === 0n);
    if (shifts.length > 0) await this.saved;
    const [missed] = await Promise.all([
      sumMisdated(sql, this.hasMisdated ? spans : []),
      shiftMeters(sql, this.meters, shifts),
    ]);
    missed.forEach((sum, at) => this.missed.set(this.meters.find(spans[at] as Span) as MeterEntry, sum));
    await readTimelines(sql, this, spans, this.saved);
  }

  /** A mandate's own sums may be large, so they are made before any lock that other agents share. Its payees are read again under theirs. */
  private async sumOwn(sql: Sql, subjects: readonly Subject[]): Promise<void> {
    if (subjects.length === 0) return;
    const ids = directoryIds(subjects);
    const payees = await readPayees(sql, lacking(this.payees, ids));
    const guess = new SpendingState();
    for (const id of ids) guess.payees.set(id, payees.get(id) ?? this.payees.get(id));
    await this.readSums(
      sql,
      subjects.map((subject) => resolve(guess, subject, this.nowMs)),
    );
  }

  private async readSums(sql: Sql, subjects: readonly Resolved[]): Promise<void> {
    const spans = subjects.flatMap((subject) => subject.spans);
    const charges = subjects.map(({ mandate, facts: { payee }, bill }) => {
      const shared = (rootOf(mandate).terms.budgets ?? []).map(sharedBudgetId);
      return {
        budgetIds: [...chainOf(mandate).map(({ budgetId }) => budgetId), ...shared],
        payee,
        recipient: bill?.recipient,
      };
    });
    // A limit for each capture is summed even for a proposal that is no refund.
    const ofCaptures = spans.filter((span) => !span.payee && !isWhole(span) && span.measure === 'cost');
    await this.readMetersOf(sql, [
      ...charges,
      ...ofCaptures.map((span) => ({ ...span, budgetIds: [span.budgetId] })),
    ]);
    await this.moveMeters(sql, spans);
  }

  private async readRecipients(sql: Sql, subjects: readonly Resolved[]): Promise<void> {
    const bills = subjects.flatMap(({ bill }) => bill ?? []);
    const recipients = bills.map(({ recipient }) => recipient);
    const [, earlier, accounts] = await Promise.all([
      // An e-invoice is one bill even if it is proposed for two accounts.
      this.guard(
        sql,
        [...recipients, ...bills.flatMap((bill) => eInvoiceOf(bill)?.invoiceKey ?? [])].map(recipientLock),
      ),
      readEarlierBills(sql, bills),
      AccountStandings.read(sql, recipients, this.nowMs),
    ]);
    this.bills = await readLinkedBills(sql, earlier, bills, accounts);
    this.accounts = accounts;
  }
}
