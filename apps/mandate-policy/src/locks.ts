import type { Sql } from '#eventing';

// Every transaction locks in one order, so that none deadlock: API keys, streams, then these names in alphabetical order,
// and last the deployment's stream and the freeze. A shared budget's name is its id, `budget/…`.
export const ap2Lock = (openMandateId: string): string => `ap2/${openMandateId}`;
export const payeeLock = (id: string): string => `payee/${id}`;
/** Orders all decisions about one account or capture, and its suspension, across mandates and replicas. */
export const recipientLock = (recipient: string): string => `recipient/${recipient}`;

/** Makes sure that what is read under these names from now on still holds at the commit. It sends its statement at once. */
export type Guard = (sql: Sql, names: readonly string[]) => Promise<unknown>;

const TAKE = `INSERT INTO locks (name, version) SELECT name, 1 FROM unnest($1::text[]) AS name ORDER BY name COLLATE "C"
  ON CONFLICT (name) DO UPDATE SET version = locks.version + 1`;

/** Holds the names until the transaction ends, and raises their versions. */
export const lockNames: Guard = async (sql, names) =>
  names.length > 0 && sql.query(TAKE, [[...new Set(names)]]);

/** The guard that holds nothing while a batch is judged: it notes versions, and the commit fails unless they are the same. */
export class Versions {
  private readonly known = new Map<string, number>();
  private readonly inUse = new Set<string>();

  get size(): number {
    return this.known.size;
  }

  readonly note: Guard = async (sql, names) => {
    for (const name of names) this.inUse.add(name);
    const lacking = [...new Set(names)].filter((name) => !this.known.has(name));
    if (lacking.length === 0) return;
    for (const name of lacking) this.known.set(name, 0);
    const rows = await sql.query<{ name: string; version: string }>(
      'SELECT name, version FROM locks WHERE name = ANY($1)',
      [lacking],
    );
    for (const { name, version } of rows) this.known.set(name, Number(version));
  };

  /** Gives the step that locks the names noted since the last call. The next batch may count on that step from now on. */
  claim(): (sql: Sql) => Promise<unknown> {
    const names = [...this.inUse];
    const versions = names.map((name) => (this.known.get(name) ?? 0) + 1);
    names.forEach((name, at) => this.known.set(name, versions[at] as number));
    this.inUse.clear();
    return (sql) =>
      sql.query(
        `WITH taken AS (${TAKE} RETURNING name, version)
         SELECT assert_current(NOT EXISTS (
           SELECT name, version FROM taken EXCEPT SELECT * FROM unnest($1::text[], $2::bigint[])))`,
        [names, versions],
      );
  }
}

/**
 * Ends every transaction that approves or holds. A freeze takes the conflicting lock, so it waits only for those that are
 * committing. One that a freeze has overtaken fails here, runs again, and then sees it.
 */
export const respectFreeze = (sql: Sql): Promise<unknown> => sql.query('SELECT respect_freeze()');
