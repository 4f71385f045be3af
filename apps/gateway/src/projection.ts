import type { OutlayEvent } from '#contracts';
import type { Projection, Sql } from '#eventing';

export const projection: Projection = {
  tables: ['keys', 'key_changes', 'receivers'],
  async apply(tx, events) {
    for (const { event } of events) await applyEvent(tx, event);
  },
};

async function applyEvent(sql: Sql, event: OutlayEvent): Promise<unknown> {
  switch (event.type) {
    case 'key.created': {
      const { keyId, keyHash, name, role, taskId, parentKeyId, expiresAt, roles, groups, by } = event.data;
      const values = [keyId, keyHash, name, role, taskId, parentKeyId, event.time, expiresAt, roles, groups];
      return sql.query(
        `INSERT INTO keys (id, hash, name, role, task_id, parent_id, created_at, expires_at, roles, groups, maker_id)
         VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11)`,
        [...values, by.id],
      );
    }
    case 'key.expiry-set':
      return changeKey(sql, 'expires_at = $2', event.data.keyId, event.data.expiresAt);
    case 'key.revoked':
      await sql.query('INSERT INTO untold_revocations (key_id) VALUES ($1) ON CONFLICT DO NOTHING', [
        event.data.keyId,
      ]);
      return changeKey(sql, 'revoked_at = coalesce(revoked_at, $2)', event.data.keyId, event.time);
    case 'receiver.registered': {
      const { receiverId, name, origin, format, kinds, agents } = event.data;
      const values = [receiverId, name, origin, format, kinds, event.time, agents];
      return sql.query(
        'INSERT INTO receivers (id, name, origin, format, kinds, created_at, agents) VALUES ($1, $2, $3, $4, $5, $6, $7)',
        values,
      );
    }
    case 'receiver.removed':
      return sql.query(
        `WITH secrets AS (DELETE FROM receiver_secrets WHERE id = $1), queue AS (DELETE FROM deliveries WHERE receiver_id = $1),
           cursors AS (DELETE FROM receiver_cursors WHERE receiver_id = $1)
         DELETE FROM receivers WHERE id = $1`,
        [event.data.receiverId],
      );
    default:
      return undefined;
  }
}

function changeKey(sql: Sql, assignment: string, keyId: string, instant: string): Promise<unknown> {
  return sql.query(
    `WITH changed AS (UPDATE keys SET ${assignment} WHERE id = $1)
     INSERT INTO key_changes (count) VALUES (1) ON CONFLICT (only_row) DO UPDATE SET count = key_changes.count + 1`,
    [keyId, instant],
  );
}
