import type { Sql } from '#eventing';
import {
  FIRST_LINK,
  foldSubtrees,
  Frontier,
  HASH_BYTES,
  subtreesOf,
  type Hash,
  type ProofPlan,
} from '#ledger-proofs';

export interface RecordRow {
  readonly index: number;
  readonly hashes: Buffer;
  readonly record: string;
}

/** The number of records, for use inside a statement. */
export const TREE_SIZE = '(SELECT coalesce(max(idx) + 1, 0)::float8 FROM records)';
export const RECORD_ROW = 'idx::float8 AS index, hashes, record';

const PAGE_RECORDS = 500;

/** The tree needs a hash that the table does not hold: records were removed or damaged. */
export class MissingHash extends Error {
  constructor(index: number) {
    super(`Record ${index} is missing from the database, or its hashes are.`);
  }
}

export function packHashes(hashes: readonly Hash[]): Buffer {
  return Buffer.concat(hashes.map((hash) => Buffer.from(hash, 'base64')));
}

export function hashAt(hashes: Buffer | undefined, level: number): Hash | undefined {
  const end = (level + 1) * HASH_BYTES;
  return hashes && hashes.length >= end ? hashes.toString('base64', end - HASH_BYTES, end) : undefined;
}

export async function treeSize(sql: Sql): Promise<number> {
  const [row] = await sql.query<{ size: number }>(`SELECT ${TREE_SIZE} AS size`);
  return row?.size ?? 0;
}

/** Reads every subtree of the plans in one statement, and folds each group into its hash. */
export async function readPlans(sql: Sql, plans: readonly ProofPlan[]): Promise<Hash[][]> {
  const rows = await sql.query<Omit<RecordRow, 'record'>>(
    'SELECT idx::float8 AS index, hashes FROM records WHERE idx = ANY($1::bigint[])',
    [[...new Set(plans.flat(2).map(({ last }) => last))]],
  );
  const stored = new Map(rows.map(({ index, hashes }) => [index, hashes]));
  const hashOf = (last: number, level: number): Hash => {
    const hash = hashAt(stored.get(last), level);
    if (hash === undefined) throw new MissingHash(last);
    return hash;
  };
  return plans.map((plan) =>
    plan.map((group) => foldSubtrees(group.map(({ last, level }) => hashOf(last, level)))),
  );
}

export async function readProof(sql: Sql, plan: ProofPlan): Promise<Hash[]> {
  return (await readPlans(sql, [plan])).flat();
}

/** What it takes to append after the first `size` records. */
export async function readEdge(sql: Sql, size: number): Promise<{ tree: Frontier; link: Hash }> {
  if (size === 0) return { tree: new Frontier(), link: FIRST_LINK };
  const subtrees = [...subtreesOf(size - 1, size), ...subtreesOf(0, size)];
  const [link = FIRST_LINK, ...hashes] = await readProof(
    sql,
    subtrees.map((subtree) => [subtree]),
  );
  return { tree: new Frontier(size, hashes), link };
}

/** Records in order, a page at a time, holding no connection in between. */
export async function* readRecords(sql: Sql, start: number, end: number): AsyncGenerator<RecordRow[]> {
  for (let from = start; from < end;) {
    const rows = await sql.query<RecordRow>(
      `SELECT ${RECORD_ROW} FROM records WHERE idx >= $1 AND idx < $2 ORDER BY idx LIMIT ${PAGE_RECORDS}`,
      [from, end],
    );
    const last = rows.at(-1);
    if (!last) return;
    yield rows;
    from = last.index + 1;
  }
}
