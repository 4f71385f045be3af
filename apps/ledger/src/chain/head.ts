import { columnsOf, type SignedEvent, type Sql } from '#eventing';
import { TREE_SIZE } from './stored-tree.js';

export interface Head {
  /** Whether events go straight into the chain. */
  readonly isOpen: boolean;
  readonly haltedReason: string | null;
  readonly restoring: boolean;
  readonly anchoredFrom: number | null;
  readonly size: number;
  readonly signedSize: number;
}

export async function readHead(sql: Sql): Promise<Head> {
  const [head] = await sql.query<Head>(
    `SELECT coalesce(open_incarnation = incarnation(), false) AS "isOpen", halted_reason AS "haltedReason",
       restoring, anchored_from::float8 AS "anchoredFrom", ${TREE_SIZE} AS size,
       (SELECT coalesce(max(size), 0)::float8 FROM checkpoints) AS "signedSize"
     FROM head`,
  );
  if (!head) throw new Error("The ledger's table `head` has lost its row");
  return head;
}

/** Two statements: one that had to wait for the lock would still see the size from before the wait. */
export async function lockHead(tx: Sql): Promise<Head> {
  const [, head] = await Promise.all([tx.query('SELECT FROM head FOR UPDATE'), readHead(tx)]);
  return head;
}

/** Keeps events, in order, until the chain is open again. */
export async function addWaiting(tx: Sql, events: readonly SignedEvent[]): Promise<void> {
  await tx.query(
    `INSERT INTO waiting (event_id, message)
     SELECT id, message FROM unnest($1::uuid[], $2::text[]) WITH ORDINALITY AS given (id, message, position)
     WHERE id NOT IN (SELECT chained_events($1)) ORDER BY position ON CONFLICT DO NOTHING`,
    columnsOf(
      events,
      ({ event }) => event.id,
      ({ message }) => message,
    ),
  );
}
