import type { Sql } from '#eventing';
import {
  FIRST_LINK,
  foldSubtrees,
  Frontier,
  HASH_BYTES,
  isHash,
  subtreesOf,
  type Hash,
  type ProofPlan,
  type Subtree,
} from '#ledger-proofs';

/** The number of records, for use inside a statement. */
export const TREE_SIZE =
  'coalesce((SELECT first + count FROM record_batches ORDER BY first DESC LIMIT 1), 0)::float8';

/** The tree needs a hash that the table does not hold: records were removed or damaged. */
export class MissingHash extends Error {
  constructor(index: number) {
    super(`Record ${index} is missing from the database, or its hashes are.`);
  }
}

export function packHashes(hashes: readonly Hash[]): Buffer {
  const packed = Buffer.allocUnsafe(hashes.length * HASH_BYTES);
  hashes.forEach((hash, level) => packed.write(hash, level * HASH_BYTES, 'base64'));
  return packed;
}

export async function treeSize(sql: Sql): Promise<number> {
  const [row] = await sql.query<{ size: number }>(`SELECT ${TREE_SIZE} AS size`);
  return row?.size ?? 0;
}

/**
 * Reads every subtree of the plans in one statement, and folds each group into its hash. The records before
 * record n have 2n - bit_count(n) hashes, which gives a hash's place in its row.
 */
export async function readPlans(sql: Sql, plans: readonly ProofPlan[]): Promise<Hash[][]> {
  const nameOf = ({ last, level }: Subtree): string => `${last} ${level}`;
  const wanted = [...new Map(plans.flat(2).map((subtree) => [nameOf(subtree), subtree])).values()];
  const rows = await sql.query<Subtree & { hash: Hash }>(
    `SELECT last::float8, level, encode(substring(hashes, 1 + ${HASH_BYTES} * (
       2 * (last - first) - bit_count(last::bit(64)) + bit_count(first::bit(64)) + level)::int, ${HASH_BYTES}), 'base64') AS hash
     FROM unnest($1::bigint[], $2::int[]) AS wanted (last, level),
       LATERAL (SELECT first, count, hashes FROM record_batches WHERE first <= last ORDER BY first DESC LIMIT 1) AS batch
     WHERE last < first + count`,
    [wanted.map(({ last }) => last), wanted.map(({ level }) => level)],
  );
  const stored = new Map(rows.map((row) => [nameOf(row), row.hash]));
  const hashOf = (subtree: Subtree): Hash => {
    const hash = stored.get(nameOf(subtree));
    if (!isHash(hash)) throw new MissingHash(subtree.last);
    return hash;
  };
  return plans.map((plan) => plan.map((group) => foldSubtrees(group.map(hashOf))));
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
