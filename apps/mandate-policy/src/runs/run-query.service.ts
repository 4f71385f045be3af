import { Injectable } from '@nestjs/common';
import {
  RUN_ID,
  type Caller,
  type Page,
  type Payment,
  type PaymentStatus,
  type QueryOf,
  type ROUTES,
  type Run,
  type RunRefusal,
} from '#contracts';
import { Database, readValues } from '#eventing';
import { Paging } from '#service';
import { LISTED } from '../holds/ending.js';
import { MandateRepository } from '../mandates/mandate.repository.js';
import { paymentView, readDecidedPayments } from '../payments/payment-view.js';
import { sumByStatus, sumUnreleased } from './items.js';
import { reviewOf } from './review.js';
import { readRuns, requireRun } from './run-rows.js';
import { runView } from './run-view.js';

const READ_AT_ONCE = 100;
const STATUS = `CASE WHEN status = 'scheduled' AND due_at <= now() THEN 'paying' ELSE status END`;

@Injectable()
export class RunQueryService {
  constructor(
    private readonly database: Database,
    private readonly mandates: MandateRepository,
  ) {}

  /** Without `isWhole` it gives only the progress, which is asked for often. */
  async get(id: string, caller: Caller, isWhole = true): Promise<Run> {
    const { database } = this;
    const run = await requireRun(database, id, caller);
    const sums = await sumByStatus(database, [id]);
    const hasRefusals = isWhole && sums.some(({ status }) => status === 'denied');
    const view = runView(run, sums, hasRefusals ? await this.refusalsIn(id) : []);
    if (!isWhole) return view;
    // Read again with the hash, so that the hash is of the very items that these figures count.
    const { cents, ...held } = view.status === 'held' ? await sumUnreleased(database, run) : { cents: 0n };
    const isReviewed = caller.role !== 'agent' && (view.status === 'held' || view.status === 'scheduled');
    return { ...view, ...held, review: isReviewed ? await reviewOf(database, run) : undefined };
  }

  /** Newest first. */
  async list(query: QueryOf<typeof ROUTES.runs.list>, caller: Caller): Promise<Page<Run>> {
    const paging = new Paging(query, RUN_ID);
    const { mandateId, status } = query;
    const rootId = mandateId && ((await this.mandates.resolve([mandateId])).get(mandateId)?.rootId ?? '');
    const filters = Object.entries({
      'id < $': paging.after,
      'agent = $': query.agent,
      '$ = agent': caller.role === 'agent' ? caller.name : undefined,
      '$ = ANY(budget_ids)': caller.taskId,
      'stream = $': rootId,
      'status = $': status === 'paying' ? 'scheduled' : status,
      [`${STATUS} = $`]: status,
    }).filter(([, value]) => value !== undefined);
    const where = filters.map(([condition], at) => condition.replace('$', () => `$${at + 1}`));
    const runs = await readRuns(
      this.database,
      `${['true', ...where].join(' AND ')} ORDER BY id DESC LIMIT ${paging.rowsToRead}`,
      filters.map(([, value]) => value),
    );
    const { items, next } = paging.page(runs, ({ runId }) => runId);
    const sums = await sumByStatus(
      this.database,
      items.map(({ runId }) => runId),
    );
    return {
      items: items.map((run) => ({
        ...runView(
          run,
          sums.filter(({ runId }) => runId === run.runId),
        ),
        refused: [],
      })),
      next,
    };
  }

  async items(id: string, query: QueryOf<typeof ROUTES.runs.items>, caller: Caller): Promise<Page<Payment>> {
    const paging = new Paging(query, /^\d{1,9}$/);
    await requireRun(this.database, id, caller);
    const payments = await this.readItems(id, query.status, Number(paging.after ?? 0), paging.rowsToRead);
    return paging.page(payments, ({ line }) => String(line));
  }

  async itemsFrom(
    id: string,
    { offset, limit }: { offset: number; limit: number },
    caller: Caller,
  ): Promise<Payment[]> {
    await requireRun(this.database, id, caller);
    return this.readItems(id, undefined, 0, limit, offset);
  }

  /** In the order of their lines, holding no connection in between. */
  async *allItems(id: string, status?: PaymentStatus): AsyncGenerator<Payment> {
    for (let after: number | undefined = 0; after !== undefined;) {
      const payments = await this.readItems(id, status, after, READ_AT_ONCE);
      yield* payments;
      after = payments[READ_AT_ONCE - 1]?.line;
    }
  }

  private async readItems(
    id: string,
    status: PaymentStatus | undefined,
    after: number,
    limit: number,
    offset = 0,
  ): Promise<Payment[]> {
    const ids = await readValues(
      this.database,
      `SELECT id FROM payments WHERE run_id = $1 AND run_line > $2 AND status = coalesce($3, status) ORDER BY run_line LIMIT $4 OFFSET $5`,
      [id, after, status, limit, offset],
    );
    const payments = await readDecidedPayments(this.database, 'id', ids);
    return payments.map(paymentView).sort((a, b) => (a.line ?? 0) - (b.line ?? 0));
  }

  private async refusalsIn(runId: string): Promise<RunRefusal[]> {
    const refused: RunRefusal[] = [];
    for await (const { line = 0, id, payee, amount, rule, reason, message } of this.allItems(
      runId,
      'denied',
    )) {
      const refusal = {
        line,
        id,
        payee: payee ?? undefined,
        amount,
        rule: rule ?? 'mandate',
        reason: reason ?? '',
        message,
      };
      if (refused.push(refusal) === LISTED) break;
    }
    return refused;
  }
}
