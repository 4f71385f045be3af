import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import type { Caller, TaskTerms, Terms } from '#contracts';
import { Database } from '#eventing';
import { inherit } from '#mandate-rules';
import { Problem } from '#service';

/** What never changes about a mandate or task. */
export interface Entry {
  readonly id: string;
  readonly rootId: string;
  readonly accountId: string;
  readonly parent: Entry | undefined;
  readonly task: string | undefined;
  /** With all that it inherits. */
  readonly terms: Terms;
  readonly issuer: string | null;
  readonly createdAt: string;
}

interface EntryRow {
  readonly id: string;
  readonly root_id: string;
  readonly chain: string[];
  readonly task: string | null;
  readonly terms: Terms | TaskTerms;
  readonly issuer: string | null;
  readonly created_at: Date;
}

/** Root first. */
export function chainOf(entry: Entry): Entry[] {
  return entry.parent ? [...chainOf(entry.parent), entry] : [entry];
}

/** An agent sees its own mandates, and a task's key that task and what was opened under it. */
export function isVisibleTo({ role, name, taskId }: Caller, entry: Entry): boolean {
  if (role !== 'agent') return true;
  return (
    entry.terms.agent === name && (taskId === undefined || chainOf(entry).some(({ id }) => id === taskId))
  );
}

/** Terms are immutable, so they are cached and read outside any lock. */
@Injectable()
export class Directory {
  private readonly cache = new LRUCache<string, Entry>({
    maxSize: 200_000,
    sizeCalculation: ({ terms }) => 10 + terms.payees.length,
  });

  constructor(private readonly database: Database) {}

  async find(ids: readonly string[]): Promise<ReadonlyMap<string, Entry>> {
    const found = new Map<string, Entry>();
    const missing = new Set<string>();
    for (const id of ids) {
      const cached = this.cache.get(id);
      if (cached) found.set(id, cached);
      else missing.add(id);
    }
    if (missing.size === 0) return found;
    const rows = await this.database.query<EntryRow>(
      `SELECT id, root_id, chain, task, terms, issuer, created_at FROM mandates
       WHERE id = ANY(ARRAY(SELECT unnest(chain) FROM mandates WHERE id = ANY($1))) ORDER BY cardinality(chain)`,
      [[...missing]],
    );
    for (const row of rows) {
      const entry = entryFrom(row, found.get(row.chain.at(-2) ?? ''));
      found.set(entry.id, entry);
      this.cache.set(entry.id, entry);
    }
    return found;
  }

  async require(id: string, caller: Caller): Promise<Entry> {
    const entry = (await this.find([id])).get(id);
    if (!entry || !isVisibleTo(caller, entry))
      throw Problem.notFound('There is no mandate with this id. GET /v1/mandates lists them.');
    return entry;
  }
}

function entryFrom(row: EntryRow, parent: Entry | undefined): Entry {
  return {
    id: row.id,
    rootId: row.root_id,
    accountId: parent ? row.id : row.root_id,
    parent,
    task: row.task ?? undefined,
    terms: parent ? inherit(parent.terms, row.terms as TaskTerms) : (row.terms as Terms),
    issuer: row.issuer,
    createdAt: row.created_at.toISOString(),
  };
}
