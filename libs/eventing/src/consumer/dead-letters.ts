import { DATA_FORMAT, type Topic } from '#contracts';
import { sha256Hex } from '#signing';
import type { Sql } from '../database/database.js';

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
      `INSERT INTO set_aside (topic, message, message_hash, reason, reader_format) VALUES ($1, $2, $3, $4, $5)
       ON CONFLICT DO NOTHING`,
      [topic, message, sha256Hex(message), reason.replaceAll('\0', ''), DATA_FORMAT],
    );
  }
}

export async function countDeadLetters(sql: Sql): Promise<number> {
  const [row] = await sql.query<{ count: number }>('SELECT count(*)::int FROM set_aside');
  return row?.count ?? 0;
}

/** The oldest thousand. */
export async function listDeadLetters(sql: Sql): Promise<DeadLetter[]> {
  return sql.query<DeadLetter>(
    `SELECT id, topic, reason, octet_length(message) AS bytes, message_hash AS sha256,
       set_aside_at AS "setAsideAt", replay_requested AS "replayRequested"
     FROM set_aside ORDER BY id LIMIT $1`,
    [PAGE],
  );
}

/** Asks the running service to try these messages again, or all of them; gives how many there are. */
export async function requestReplay(sql: Sql, ids: readonly string[] | 'all'): Promise<number> {
  const rows = await sql.query(
    'UPDATE set_aside SET replay_requested = true WHERE $1::bigint[] IS NULL OR id = ANY($1) RETURNING id',
    [ids === 'all' ? null : ids],
  );
  return rows.length;
}

/** Those that an operator asked for, and those that an older release could not read, even if it is still running. */
export async function dueForReplay(sql: Sql): Promise<{ id: string; topic: Topic; message: Buffer }[]> {
  return sql.query(
    `SELECT id, topic, message FROM set_aside
     WHERE replay_requested OR (reader_format < $1 AND reason ~ 'release does not know|does not fit its type')
     ORDER BY id LIMIT 20`,
    [DATA_FORMAT],
  );
}

export async function discardDeadLetters(sql: Sql, ids: readonly string[]): Promise<number> {
  return (await sql.query('DELETE FROM set_aside WHERE id = ANY($1::bigint[]) RETURNING id', [ids])).length;
}
