import type { Sql } from '#eventing';

const LOCK_CLASS = 2_003;

/**
 * Orders all decisions about one account or capture, and its suspension, across mandates and replicas. Take these last
 * of all, and at once. Postgres holds only a few thousand such locks, so take no more than a batch's worth.
 */
export async function lockRecipients(sql: Sql, recipients: readonly string[]): Promise<void> {
  if (recipients.length === 0) return;
  await sql.query(
    `SELECT pg_advisory_xact_lock(${LOCK_CLASS}, key)
     FROM (SELECT DISTINCT hashtext(recipient) AS key FROM unnest($1::text[]) AS recipient ORDER BY 1) AS keys`,
    [recipients],
  );
}
