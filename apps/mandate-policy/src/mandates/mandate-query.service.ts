import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { IsNull, Not, type SelectQueryBuilder } from 'typeorm';
import { budgetOf, chainOf, limitUsageOf, rootOf, spansOfChain, type MandateRecord } from '#spending';
import type { Budget, Caller, Mandate, Page, QueryOf, ROUTES } from '#contracts';
import { Database } from '#eventing';
import { toCents } from '#money';
import { Paging } from '#service';
import { SNAPSHOT } from '../state/budget-rows.js';
import { COUNTED_STATUSES } from '../state/payment-rows.js';
import type { StoredState } from '../state/stored-state.js';
import { waitingUnder } from '../state/scopes.js';
import { InForceService } from './in-force.service.js';
import { MandateEntity } from './mandate.entity.js';
import { MandateRepository } from './mandate.repository.js';

type MandateQuery = QueryOf<typeof ROUTES.mandates.list>;

/** A task's chain begins with the version that it was opened under. */
const CHAIN_IN_FORCE = `(CASE WHEN mandate.task IS NULL OR mandate.name IS NULL THEN mandate.chain ELSE (
  SELECT id FROM mandates AS newest WHERE newest.root_id = mandate.root_id AND newest.task IS NULL AND newest.status <> 'superseded'
) || (mandate.chain)[2:] END)`;

const EFFECTIVE_STATUS = `(
  SELECT status FROM mandates AS member WHERE member.id = ANY(${CHAIN_IN_FORCE})
  ORDER BY array_position(ARRAY['revoked', 'superseded', 'paused', 'active'], status) LIMIT 1
)`;

/** Postgres refuses some offsets that RFC 3339 allows. */
const secondsOf = (instant: string): number => Date.parse(instant) / 1_000;

@Injectable()
export class MandateQueryService {
  /** A version with nothing reserved has all but stopped changing, and summing it reads all its root's payments. */
  private readonly settledVersions = new LRUCache<string, Budget>({ max: 10_000, ttl: 60_000 });

  constructor(
    private readonly database: Database,
    private readonly mandates: MandateRepository,
    private readonly inForce: InForceService,
  ) {}

  async get(reference: string, caller: Caller): Promise<Mandate> {
    const [view] = await this.viewsOf([await this.mandates.require(reference, caller)]);
    return view as Mandate;
  }

  /** Newest first. */
  async list(query: MandateQuery, caller: Caller): Promise<Page<Mandate>> {
    const paging = new Paging(query, /^[\w-]+$/);
    const builder = await this.select(query, caller, paging.after);
    const { items, next } = paging.page(await builder.limit(paging.rowsToRead).getMany(), ({ id }) => id);
    const found = await this.mandates.find(items.map(({ id }) => id));
    return { items: await this.viewsOf(items.flatMap(({ id }) => found.get(id) ?? [])), next };
  }

  private async select(
    query: MandateQuery,
    caller: Caller,
    after: string | undefined,
  ): Promise<SelectQueryBuilder<MandateEntity>> {
    const { agent, task, name, rootId, parentId, kind, status, from, to } = query;
    const named = await this.mandates.resolve([rootId, parentId].filter((each) => each !== undefined));
    const builder = this.database.orm
      .createQueryBuilder(MandateEntity, 'mandate')
      .select('mandate.id')
      .orderBy({ 'mandate.createdAt': 'DESC', 'mandate.id': 'DESC' });
    if (caller.role === 'agent') builder.andWhere({ agent: caller.name });
    if (caller.taskId !== undefined)
      builder.andWhere(':taskId = ANY(mandate.chain)', { taskId: caller.taskId });
    if (agent !== undefined) builder.andWhere({ agent });
    if (task !== undefined)
      builder.andWhere('mandate.task IS NOT NULL AND :task IN (mandate.task, mandate.id)', { task });
    if (name !== undefined) builder.andWhere(`mandate.root_id IN (${ROOTS_NAMED})`, { name });
    if (rootId !== undefined)
      builder.andWhere({ rootId: named.get(rootId)?.isByName ? named.get(rootId)?.rootId : rootId });
    if (parentId !== undefined)
      builder.andWhere(`${CHAIN_IN_FORCE}[cardinality(mandate.chain) - 1] = :parentId`, {
        parentId: named.get(parentId)?.id ?? parentId,
      });
    if (kind) builder.andWhere({ task: kind === 'root' ? IsNull() : Not(IsNull()) });
    if (status) builder.andWhere(`${EFFECTIVE_STATUS} = :status`, { status });
    if (from) builder.andWhere('mandate.createdAt >= to_timestamp(:from)', { from: secondsOf(from) });
    if (to) builder.andWhere('mandate.createdAt <= to_timestamp(:to)', { to: secondsOf(to) });
    if (after)
      builder.andWhere(
        '(mandate.createdAt, mandate.id) < (SELECT created_at, id FROM mandates WHERE id = :after)',
        { after },
      );
    return builder;
  }

  private async viewsOf(records: readonly MandateRecord[]): Promise<Mandate[]> {
    const { state, of } = await this.database.transaction((tx) => this.inForce.read(tx, records), SNAPSHOT);
    const current = records.map(of);
    const waiting = await waitingUnder(
      this.database,
      current.filter((each) => state.status(each) === 'paused'),
    );
    const views = current.map((mandate) => ({
      ...mandateView(mandate, state),
      waiting: waiting.get(mandate.id),
    }));
    const budgets = await this.budgetsUnder(views.filter(({ supersededBy }) => supersededBy !== null));
    return views.map((view) => {
      const budget = budgets.get(view.id);
      return budget ? { ...view, budget } : view;
    });
  }

  /** What was reserved and spent while each of these versions was in force. */
  private async budgetsUnder(versions: readonly Mandate[]): Promise<Map<string, Budget | undefined>> {
    const budgets = new Map(versions.map(({ id }) => [id, this.settledVersions.get(id)]));
    const missing = versions.filter(({ id }) => !budgets.get(id));
    if (missing.length === 0) return budgets;
    const rows = await this.database.query<{ id: string; spent: string; fees: string; used: string }>(
      `SELECT version_id AS id, coalesce(sum(cents) FILTER (WHERE status = 'paid'), 0)::text AS spent,
         coalesce(sum(fee_cents) FILTER (WHERE status = 'paid'), 0)::text AS fees, sum(cents + fee_cents)::text AS used
       FROM payments WHERE stream = ANY($1) AND version_id = ANY($2) AND status IN ${COUNTED_STATUSES} GROUP BY 1`,
      [missing.map(({ rootId }) => rootId), missing.map(({ id }) => id)],
    );
    for (const version of missing) {
      const { spent = '0', fees = '0', used = '0' } = rows.find(({ id }) => id === version.id) ?? {};
      const usage = {
        spent: BigInt(spent),
        fees: BigInt(fees),
        reserved: BigInt(used) - BigInt(spent) - BigInt(fees),
      };
      const budget = budgetOf(version, usage);
      budgets.set(version.id, budget);
      if (usage.reserved === 0n) this.settledVersions.set(version.id, budget);
    }
    return budgets;
  }
}

/** SQL for the lines of amendments that have carried `:name`. */
export const ROOTS_NAMED =
  'SELECT root_id FROM mandates AS named WHERE named.name = :name AND named.task IS NULL';

/** Where an ancestor binds a task more tightly than its own terms and status do. */
function boundsAbove(
  mandate: MandateRecord,
  state: StoredState,
): Pick<Mandate, 'available' | 'stoppedAbove'> {
  if (!mandate.parent) return {};
  const leftOf = ({ terms, budgetId }: MandateRecord): string =>
    budgetOf(terms, state.budget(budgetId)).remaining;
  const ancestors = chainOf(mandate.parent);
  const own = leftOf(mandate);
  const least = ancestors.map(leftOf).reduce((low, each) => (toCents(each) < toCents(low) ? each : low), own);
  const stopped = ancestors.find((each) => state.standing(each).status !== 'active');
  return {
    ...(least !== own && { available: least }),
    ...(stopped && { stoppedAbove: { mandateId: stopped.id, ownStatus: state.standing(mandate).status } }),
  };
}

export function mandateView(mandate: MandateRecord, state: StoredState): Mandate {
  const usage = state.usage(mandate.budgetId, spansOfChain(chainOf(mandate), state.nowMs));
  const { terms } = mandate;
  const { payees: ofRoot, payeeGroups = [] } = rootOf(mandate).terms;
  const accounts = mandate.parent && new Map(ofRoot.map((payee) => [payee.id, payee]));
  // An amendment may have left a task's payees to the directory.
  const moved = accounts && payeeGroups.length > 0 ? terms.payees.filter(({ id }) => !accounts.has(id)) : [];
  return {
    id: mandate.id,
    ...terms,
    ...(moved.length > 0 && { payeeIds: [...(terms.payeeIds ?? []), ...moved.map(({ id }) => id)] }),
    payees: accounts ? terms.payees.flatMap(({ id }) => accounts.get(id) ?? []) : terms.payees,
    status: state.status(mandate),
    budget: budgetOf(terms, usage),
    ...boundsAbove(mandate, state),
    limitUsage: limitUsageOf(terms, usage, state.nowMs),
    rootId: mandate.rootId,
    parentId: mandate.parent?.id ?? null,
    task: mandate.task ?? null,
    issuer: mandate.issuer,
    supersededBy: state.standing(mandate).supersededBy,
    createdAt: mandate.createdAt,
  };
}
