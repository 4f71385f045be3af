import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { chainOf, inherit, type MandateRecord } from '#spending';
import { MANDATE_ID, type Caller, type TaskTerms, type Terms } from '#contracts';
import { Database, type Sql } from '#eventing';
import { Problem, RestoreMonitor } from '#service';

interface MandateRow {
  readonly id: string;
  readonly root_id: string;
  readonly chain: string[];
  readonly task: string | null;
  readonly terms: Terms | TaskTerms;
  readonly issuer: string | null;
  readonly created_at: Date;
}

/** An agent sees its own mandates, and a task's key that task and what was opened under it. */
export function isVisibleTo({ role, name, taskId }: Caller, mandate: MandateRecord): boolean {
  if (role !== 'agent') return true;
  return (
    mandate.terms.agent === name && (taskId === undefined || chainOf(mandate).some(({ id }) => id === taskId))
  );
}

/** Another's mandate is as unknown as one that does not exist. */
export const ifVisibleTo = (caller: Caller, mandate: MandateRecord | undefined): MandateRecord | undefined =>
  mandate && isVisibleTo(caller, mandate) ? mandate : undefined;

/** Terms are immutable, so they are cached and read outside any lock. */
@Injectable()
export class MandateRepository {
  private readonly cache = new LRUCache<string, MandateRecord>({
    maxSize: 200_000,
    sizeCalculation: ({ terms }) => 10 + terms.payees.length,
  });

  constructor(
    private readonly database: Database,
    restoreMonitor: RestoreMonitor,
  ) {
    // A failover can lose a mandate that was never published.
    restoreMonitor.onChange(() => this.cache.clear());
  }

  /** By id or by name. The name of a revoked mandate means that one until another takes it. */
  async resolve(references: readonly string[]): Promise<ReadonlyMap<string, MandateRecord>> {
    const names = [...new Set(references)].filter((reference) => !MANDATE_ID.test(reference));
    if (names.length === 0) return this.find(references);
    const rows = await this.database.query<{ name: string; id: string }>(
      `SELECT DISTINCT ON (name) name, id FROM mandates WHERE name = ANY($1) AND task IS NULL AND status <> 'superseded'
       ORDER BY name, status = 'revoked', created_at DESC`,
      [names],
    );
    const idOf = new Map(rows.map(({ name, id }) => [name, id]));
    const found = new Map(await this.find(references.map((reference) => idOf.get(reference) ?? reference)));
    for (const [name, id] of idOf) found.set(name, { ...(found.get(id) as MandateRecord), isByName: true });
    return found;
  }

  /** Within a transaction, pass that, and ask for nothing that it has written. */
  async find(ids: readonly string[], sql: Sql = this.database): Promise<ReadonlyMap<string, MandateRecord>> {
    const found = new Map<string, MandateRecord>();
    const missing = new Set<string>();
    for (const id of ids) {
      const cached = this.cache.get(id);
      if (cached) found.set(id, cached);
      else missing.add(id);
    }
    if (missing.size === 0) return found;
    const rows = await sql.query<MandateRow>(
      `SELECT id, root_id, chain, task, terms, issuer, created_at FROM mandates
       WHERE id = ANY(ARRAY(SELECT unnest(chain) FROM mandates WHERE id = ANY($1))) ORDER BY cardinality(chain)`,
      [[...missing]],
    );
    for (const row of rows) {
      const mandate = recordFrom(row, found.get(row.chain.at(-2) ?? ''));
      found.set(mandate.id, mandate);
      this.cache.set(mandate.id, mandate);
    }
    return found;
  }

  async require(reference: string, caller: Caller): Promise<MandateRecord> {
    const mandate = (await this.resolve([reference])).get(reference);
    if (!mandate || !isVisibleTo(caller, mandate))
      throw Problem.notFound('There is no mandate with this id or name. GET /v1/mandates lists them.');
    return mandate;
  }
}

function recordFrom(row: MandateRow, parent: MandateRecord | undefined): MandateRecord {
  return {
    id: row.id,
    rootId: row.root_id,
    budgetId: parent ? row.id : row.root_id,
    parent,
    task: row.task ?? undefined,
    terms: parent ? inherit(parent.terms, row.terms as TaskTerms) : (row.terms as Terms),
    issuer: row.issuer,
    createdAt: row.created_at.toISOString(),
  };
}
