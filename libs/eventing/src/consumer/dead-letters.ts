import type { Topic } from '#contracts';
import { sha256Hex } from '#signing';
import type { Sql } from '../database/database.js';
import { countOf } from '../database/queries.js';

export interface Unreadable {
  readonly topic: Topic;
  readonly message: Buffer;
  readonly reason: string;
}

export interface DeadLetter {
  readonly id: string;
  readonly topic: Topic;
  readonly reason: string;
  readonly bytes: number;
  readonly sha256: string;
  readonly setAsideAt: Date;
  readonly replayRequested: boolean;
}

const PAGE = 1_000;

export async function storeDeadLetters(sql: Sql, messages: readonly Unreadable[]): Promise<void> {
  for (const { topic, message, reason } of messages) {
    await sql.query(
      `INSERT INTO dead_letters (topic, message, message_hash, reason) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING`,
      [topic, message, sha256Hex(message), reason.replaceAll('\0', '')],
    );
  }
}

export const countDeadLetters = (sql: Sql): Promise<number> => countOf(sql, 'dead_letters');

/** The oldest thousand. */
export async function listDeadLetters(sql: Sql): Promise<DeadLetter[]> {
  return sql.query<DeadLetter>(
    `SELECT id, topic, reason, octet_length(message) AS bytes, message_hash AS sha256,
       set_aside_at AS "setAsideAt", replay_requested AS "replayRequested"
     FROM dead_letters ORDER BY id LIMIT $1`,
    [PAGE],
  );
}

/** Asks the running service to try these messages again, or all of them; gives how many there are. */
export async function requestReplay(sql: Sql, ids: readonly string[] | 'all'): Promise<number> {
  const rows = await sql.query(
    'UPDATE dead_letters SET replay_requested = true WHERE $1::bigint[] IS NULL OR id = ANY($1) RETURNING id',
    [ids === 'all' ? null : ids],
  );
  return rows.length;
}

/** Those that an operator or a migration asked for. */
export async function dueForReplay(sql: Sql): Promise<{ id: string; topic: Topic; message: Buffer }[]> {
  return sql.query('SELECT id, topic, message FROM dead_letters WHERE replay_requested ORDER BY id LIMIT 20');
}

export async function discardDeadLetters(sql: Sql, ids: readonly string[]): Promise<number> {
  return (await sql.query('DELETE FROM dead_letters WHERE id = ANY($1::bigint[]) RETURNING id', [ids]))
    .length;
}
