import type { Sql } from '#eventing';

// Every transaction locks in one order, so that none deadlock: API keys, streams, then these names in alphabetical order,
// and last the deployment's stream and the freeze. A shared budget's name is its id, `budget/…`.
export const ap2Lock = (openMandateId: string): string => `ap2/${openMandateId}`;
export const payeeLock = (id: string): string => `payee/${id}`;
/** Orders all decisions about one account or capture, and its suspension, across mandates and replicas. */
export const recipientLock = (recipient: string): string => `recipient/${recipient}`;

/** Makes sure that what is read under these names from now on still holds at the commit. It sends its statement at once. */
export type Guard = (sql: Sql, names: readonly string[]) => Promise<unknown>;

/** Locks the names in `$1`, and raises their versions. */
export const TAKE_LOCKS = `INSERT INTO locks (name, version) SELECT name, 1 FROM unnest($1::text[]) AS name ORDER BY name COLLATE "C"
  ON CONFLICT (name) DO UPDATE SET version = locks.version + 1`;

/** Holds the names until the transaction ends. */
export const lockNames: Guard = async (sql, names) =>
  names.length > 0 && sql.query(TAKE_LOCKS, [[...new Set(names)]]);

/** For what only looks, and reserves nothing. */
export const NO_GUARD: Guard = () => Promise.resolve();

/**
 * Ends every transaction that approves or holds. A freeze takes the conflicting lock, so it waits only for those that are
 * committing. One that a freeze has overtaken fails here, runs again, and then sees it.
 */
export const respectFreeze = (sql: Sql): Promise<unknown> => sql.query('SELECT respect_freeze()');
