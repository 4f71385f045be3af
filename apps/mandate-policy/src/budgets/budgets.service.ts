import { Inject, Injectable, type OnModuleInit } from '@nestjs/common';
import { MoreThan } from 'typeorm';
import {
  budgetErrors,
  changedFields,
  errorIf,
  limitUsageOf,
  sharedBudgetId,
  spansOfLimits,
  windowOf,
  type BudgetDefinition,
} from '#spending';
import {
  actorOf,
  type BudgetRequest,
  type Caller,
  type Page,
  type SharedBudget,
  type Terms,
} from '#contracts';
import { Database, EventStore, readClockMs, type Sql } from '#eventing';
import { formatAmount } from '#money';
import { Paging, Problem, SETTINGS, type PageQuery } from '#service';
import { idFloor } from '../ids.js';
import type { PolicySettings } from '../settings.js';
import { SNAPSHOT } from '../state/budget-rows.js';
import { findMisdated } from '../state/misdated-payments.js';
import { COUNTED_STATUSES } from '../state/payment-rows.js';
import { readDefinitions } from '../state/shared-budgets.js';
import { StoredState } from '../state/stored-state.js';
import { costSql } from '../state/sums.js';
import { SharedBudgetEntity } from './shared-budget.entity.js';

const statedIn = ({ name, currency, limits, timeZone }: BudgetRequest): BudgetRequest => ({
  name,
  currency,
  limits,
  timeZone,
});

/** Limits that several mandates count against. */
@Injectable()
export class BudgetsService implements OnModuleInit {
  constructor(
    private readonly database: Database,
    private readonly eventStore: EventStore,
    @Inject(SETTINGS) private readonly settings: PolicySettings,
  ) {}

  /** Before the first decision. */
  onModuleInit(): Promise<void> {
    return findMisdated(this.database, this.settings.approvalSeconds);
  }

  /** Says whether the budget is new. */
  async set(request: BudgetRequest, caller: Caller): Promise<boolean> {
    const errors = budgetErrors(request);
    if (errors.length > 0) throw Problem.invalid(errors);
    const stream = sharedBudgetId(request.name);
    return this.database.transaction(async (tx) => {
      await this.eventStore.lock(tx, [stream]);
      const [before] = await readDefinitions(tx, [request.name]);
      if (before && before.currency !== request.currency)
        throw Problem.conflict(
          `The budget is in ${before.currency}, and keeps what was used. Give one in another currency another name.`,
        );
      if (before && changedFields(statedIn(before), request).length === 0) return false;
      const data = { ...request, version: (before?.version ?? 0) + 1, by: actorOf(caller) };
      await this.eventStore.record(tx, [{ type: 'budget.set', stream, data }]);
      return !before;
    });
  }

  /** Budgets are never removed, so this needs no lock. */
  async assertUsableBy({ budgets = [] }: Terms): Promise<void> {
    const known = await readDefinitions(this.database, budgets);
    const errors = budgets.flatMap((name, index) =>
      errorIf(
        !known.some((each) => each.name === name),
        `budgets[${index}]`,
        'must name a budget; GET /v1/budgets lists them',
      ),
    );
    if (errors.length > 0) throw Problem.invalid(errors);
  }

  async list(query: PageQuery): Promise<Page<SharedBudget>> {
    const paging = new Paging(query, /^\P{Cc}+$/u);
    const rows = await this.database.orm.getRepository(SharedBudgetEntity).find({
      where: { ...(paging.after && { name: MoreThan(paging.after) }) },
      order: { name: 'ASC' },
      take: paging.rowsToRead,
    });
    const { items, next } = paging.page(rows, ({ name }) => name);
    const definitions = items.map(({ definition }) => definition);
    return {
      items: await this.database.transaction(
        async (tx) => viewsOf(tx, definitions, await readClockMs(tx)),
        SNAPSHOT,
      ),
      next,
    };
  }

  get(name: string): Promise<SharedBudget> {
    return this.database.transaction(async (tx) => {
      const nowMs = await readClockMs(tx);
      const [budget] = await viewsOf(tx, await readDefinitions(tx, [name]), nowMs);
      if (!budget) throw Problem.notFound('There is no budget with this name. GET /v1/budgets lists them.');
      for (const limit of budget.limitUsage) {
        const { startMs, endMs, rollingMs } = windowOf(limit, budget.timeZone, nowMs);
        const rows = await tx.query<{ agent: string; cents: string; count: number }>(
          `SELECT agent, sum(${costSql('$2')})::text AS cents, count(*)::int FROM payments
           WHERE (id >= $1 AND pay_at IS NULL OR pay_at >= $3 AND pay_at < coalesce($4::timestamptz, 'infinity'))
             AND $2 = ANY(budget_ids) AND status IN ${COUNTED_STATUSES} GROUP BY agent ORDER BY sum(${costSql('$2')}) DESC, agent`,
          [
            idFloor('pay', startMs),
            sharedBudgetId(name),
            new Date(startMs),
            endMs || rollingMs ? new Date(endMs ?? nowMs + 1) : null,
          ],
        );
        limit.byAgent = rows.map(({ agent, cents, count }) => ({
          agent,
          usedAmount: formatAmount(BigInt(cents), budget.currency),
          usedCount: count,
        }));
      }
      return budget;
    }, SNAPSHOT);
  }
}

async function viewsOf(
  sql: Sql,
  definitions: readonly BudgetDefinition[],
  nowMs: number,
): Promise<SharedBudget[]> {
  const state = new StoredState();
  const spans = definitions.flatMap((each) =>
    spansOfLimits(each, { budgetId: sharedBudgetId(each.name), path: [] }, nowMs),
  );
  await state.readBudgets(
    sql,
    definitions.map(({ name }) => sharedBudgetId(name)),
  );
  await state.moveMeters(sql, spans);
  return definitions.map(({ by, at, ...budget }) => ({
    ...budget,
    setBy: by,
    setAt: at,
    limitUsage: limitUsageOf(budget, state.usage(sharedBudgetId(budget.name), spans), nowMs),
  }));
}
