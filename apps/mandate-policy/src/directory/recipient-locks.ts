import type { Sql } from '#eventing';
import { lockNames } from '../advisory-locks.js';

const LOCK_CLASS = 2_003;

/**
 * Orders all decisions about one account or capture, and its suspension, across mandates and replicas. Take these last
 * of all, and at once. Postgres holds only a few thousand such locks, so take no more than a batch's worth.
 */
export const lockRecipients = (sql: Sql, recipients: readonly string[]): Promise<void> =>
  lockNames(sql, LOCK_CLASS, recipients);
