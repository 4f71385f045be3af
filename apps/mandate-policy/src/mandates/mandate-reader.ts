import { Injectable } from '@nestjs/common';
import type { Caller, Mandate, Page } from '#contracts';
import { Database } from '#eventing';
import { budgetOf, limitUsageOf } from '#mandate-rules';
import { Paging, type PageQuery } from '#service';
import { Filters } from '../filters.js';
import { Directory, type Entry } from './directory.js';
import { Standing } from './standing.js';

export type MandateQuery = PageQuery &
  Partial<Record<'agent' | 'task' | 'status' | 'rootId' | 'parentId' | 'kind' | 'from' | 'to', string>>;

const EFFECTIVE_STATUS = `(
  SELECT status FROM mandates AS member WHERE member.id = ANY(mandates.chain)
  ORDER BY array_position(ARRAY['revoked', 'superseded', 'paused', 'active'], status) LIMIT 1
)`;

/** Postgres refuses some offsets that RFC 3339 allows. */
const secondsOf = (instant: string | undefined): string | undefined =>
  instant && String(Date.parse(instant) / 1_000);

@Injectable()
export class MandateReader {
  constructor(
    private readonly database: Database,
    private readonly directory: Directory,
  ) {}

  async get(id: string, caller: Caller): Promise<Mandate> {
    const entry = await this.directory.require(id, caller);
    return viewOf(entry, await this.standingOf([entry]));
  }

  /** Newest first. */
  async list(query: MandateQuery, caller: Caller): Promise<Page<Mandate>> {
    const paging = new Paging(query, /^[\w-]+$/);
    const filters = new Filters()
      .add('agent = ?', caller.role === 'agent' ? caller.name : undefined)
      .add('? = ANY(chain)', caller.taskId)
      .add('agent = ?', query.agent)
      .add('task IS NOT NULL AND ? IN (task, id)', query.task)
      .add('root_id = ?', query.rootId)
      .add('chain[cardinality(chain) - 1] = ?', query.parentId)
      .add(`(task IS NULL) = (? = 'root')`, query.kind)
      .add(`${EFFECTIVE_STATUS} = ?`, query.status)
      .add('created_at >= to_timestamp(?)', secondsOf(query.from))
      .add('created_at <= to_timestamp(?)', secondsOf(query.to))
      .add('(created_at, id) < (SELECT created_at, id FROM mandates WHERE id = ?)', paging.after);
    const rows = await this.database.query<{ id: string }>(
      `SELECT id FROM mandates WHERE ${filters.toString()} ORDER BY created_at DESC, id DESC LIMIT ${paging.rowsToRead}`,
      filters.parameters,
    );
    const { items, next } = paging.page(rows, ({ id }) => id);
    const found = await this.directory.find(items.map(({ id }) => id));
    const entries = items.flatMap(({ id }) => found.get(id) ?? []);
    const standing = await this.standingOf(entries);
    return { items: entries.map((entry) => viewOf(entry, standing)), next };
  }

  /** One snapshot, so that a meter and the payments that move it agree. */
  private standingOf(entries: readonly Entry[]): Promise<Standing> {
    return this.database.transaction((tx) => Standing.read(tx, entries), {
      opening: 'SET TRANSACTION ISOLATION LEVEL REPEATABLE READ',
    });
  }
}

function viewOf(entry: Entry, standing: Standing): Mandate {
  const { usage } = standing.books.account(entry.accountId);
  return {
    id: entry.id,
    ...entry.terms,
    status: standing.status(entry),
    budget: budgetOf(entry.terms, usage),
    limitUsage: limitUsageOf(entry.terms, usage, standing.nowMs),
    rootId: entry.rootId,
    parentId: entry.parent?.id ?? null,
    task: entry.task ?? null,
    issuer: entry.issuer,
    supersededBy: standing.supersededBy(entry),
    createdAt: entry.createdAt,
  };
}
