import { columnsOf, type Sql } from '#eventing';
import type { Meter, Usage } from '#mandate-rules';
import type { Cents } from '#money';

/** The running totals of one budget: a task's, or that which a root mandate shares with its amendments. */
export interface Account {
  readonly id: string;
  readonly cap: Cents;
  readonly allowance: Cents;
  readonly usage: Usage;
}

export interface AccountRow {
  readonly id: string;
  readonly cap: string;
  readonly allowance: string;
  readonly reserved: string;
  readonly spent: string;
  readonly meters: string;
}

export const ACCOUNT_COLUMNS = 'id, cap::text, allowance::text, reserved::text, spent::text, meters';

export function accountFrom(row: AccountRow): Account {
  const meters = JSON.parse(row.meters, (key, value: unknown) =>
    key === 'cents' ? BigInt(value as string) : value,
  ) as Record<string, Meter>;
  return {
    id: row.id,
    cap: BigInt(row.cap),
    allowance: BigInt(row.allowance),
    usage: { reserved: BigInt(row.reserved), spent: BigInt(row.spent), meters },
  };
}

export const usedBy = ({ usage }: Account): Cents => usage.reserved + usage.spent;

export async function readAccounts(sql: Sql, ids: readonly string[]): Promise<Account[]> {
  if (ids.length === 0) return [];
  const rows = await sql.query<AccountRow>(`SELECT ${ACCOUNT_COLUMNS} FROM accounts WHERE id = ANY($1)`, [
    [...new Set(ids)],
  ]);
  return rows.map(accountFrom);
}

export async function writeAccounts(sql: Sql, accounts: readonly Account[]): Promise<void> {
  if (accounts.length === 0) return;
  await sql.query(
    `UPDATE accounts SET allowance = new.allowance, reserved = new.reserved, spent = new.spent, meters = new.meters
     FROM unnest($1::text[], $2::bigint[], $3::bigint[], $4::bigint[], $5::text[]) AS new (id, allowance, reserved, spent, meters)
     WHERE accounts.id = new.id AND accounts.id = ANY($1)`,
    columnsOf(
      accounts,
      ({ id }) => id,
      ({ allowance }) => allowance,
      ({ usage }) => usage.reserved,
      ({ usage }) => usage.spent,
      ({ usage }) =>
        JSON.stringify(usage.meters, (_key, value: unknown) =>
          typeof value === 'bigint' ? String(value) : value,
        ),
    ),
  );
}
