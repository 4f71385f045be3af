import type { Sql } from '#eventing';
import type { Accounts, AccountStanding } from '#spending';

interface Row {
  readonly recipient: string;
  readonly kind: 'suspended' | 'pending' | 'linked';
  /** Those that asked for the change. Null where a person did. */
  readonly agents: string[] | null;
  readonly linked: string | null;
}

const MAX_LINKED = 16;

/**
 * From each account to the ids and names that it is paid under, and from those to open requests for another account.
 * Thousands of mandates may list one supplier, so `listed` steps through the index from one distinct id and name to the next.
 * `OFFSET 0` leaves each step one index to use, also in a plan that was made while the tables were empty.
 * `walk` starts only from an account that has a link, goes to the nearest first, and stops at its limit.
 */
const STANDINGS = `
  WITH RECURSIVE listed (recipient, payee_id, name_key) AS (
    SELECT recipient COLLATE "C", '' COLLATE "C", '' COLLATE "C" FROM unnest($1::text[]) AS recipient
    UNION ALL
    SELECT next.* FROM listed, LATERAL (
      SELECT recipient, payee_id, name_key FROM listed_payees
      WHERE recipient = listed.recipient AND (payee_id, name_key) > (listed.payee_id, listed.name_key) AND valid_until_ms >= $2
      ORDER BY payee_id, name_key LIMIT 1
    ) AS next
  ), known AS (
    SELECT found.* FROM unnest($1::text[]) AS wanted, LATERAL (
      SELECT recipient, payee_id, name_key, kind FROM payee_accounts
      WHERE recipient = wanted AND kind IN ('approved', 'suspended') OFFSET 0
    ) AS found
    UNION ALL
    SELECT *, 'approved' FROM listed WHERE payee_id <> ''
  )
  SELECT recipient, kind, NULL::text[] AS agents, NULL::text AS linked FROM known WHERE kind = 'suspended'
  UNION ALL
  SELECT known.recipient, 'pending', request.agents, NULL FROM known, LATERAL (
    SELECT agents FROM (SELECT agents, kind, recipient FROM payee_accounts WHERE payee_id = known.payee_id OFFSET 0) AS own
    WHERE kind = 'pending' AND recipient <> known.recipient
    UNION
    SELECT agents FROM payee_accounts WHERE name_key = known.name_key AND kind = 'pending' AND recipient <> known.recipient
  ) AS request
  WHERE known.kind = 'approved'
  UNION ALL
  SELECT origin.recipient, 'linked', NULL, reached.recipient FROM unnest($1::text[]) AS wanted,
    LATERAL (SELECT recipient FROM account_links WHERE recipient = wanted ORDER BY linked LIMIT 1) AS origin,
    LATERAL (
      WITH RECURSIVE walk (recipient) AS (
        SELECT origin.recipient
        UNION
        SELECT next.linked FROM walk, LATERAL (
          SELECT linked FROM account_links WHERE recipient = walk.recipient ORDER BY linked LIMIT ${MAX_LINKED}
        ) AS next
      )
      SELECT recipient FROM walk WHERE recipient <> origin.recipient LIMIT ${MAX_LINKED}
    ) AS reached`;

/** Suspensions, and open and approved changes of account, by the accounts that they concern. */
export class AccountStandings implements Accounts {
  private readonly byRecipient = new Map<string, Row[]>();

  private constructor(rows: readonly Row[]) {
    for (const row of rows)
      this.byRecipient.set(row.recipient, [...(this.byRecipient.get(row.recipient) ?? []), row]);
  }

  /** One statement, sent before the first `await`, so that it shares a round trip with the recipients' locks. */
  static async read(sql: Sql, recipients: readonly string[], nowMs: number): Promise<AccountStandings> {
    if (recipients.length === 0) return new AccountStandings([]);
    return new AccountStandings(await sql.query<Row>(STANDINGS, [[...new Set(recipients)], nowMs]));
  }

  /** The accounts that approved changes lead to or from, through any number of steps: the nearest 16. */
  linkedTo(recipient: string): string[] {
    return (this.byRecipient.get(recipient) ?? []).flatMap(({ linked }) => linked ?? []);
  }

  of(recipient: string, agent: string): AccountStanding {
    const rows = this.byRecipient.get(recipient) ?? [];
    return {
      isSuspended: rows.some(({ kind }) => kind === 'suspended'),
      isChanging: rows.some(({ kind, agents }) => kind === 'pending' && (agents?.includes(agent) ?? true)),
    };
  }
}
