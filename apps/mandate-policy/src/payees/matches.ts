import type { Actor, DirectoryPayee, PayeeMatch } from '#contracts';
import { columnsOf, readClockMs, type Sql } from '#eventing';
import { recipientOfAccount } from '#spending';
import { revokedAmong } from '../revoked-keys/revoked-keys.js';
import { nameKeyOf } from '../directory/name-key.js';
import { readPayees } from '../directory/payee-rows.js';
import {
  askersOf,
  isNewPairing,
  isSameAccount,
  rejectionRepeatedBy,
  type PayeeState,
} from '../directory/payee-state.js';
import { narrowed, type Reach } from './reach.js';

/** What the rest of the directory, the mandates in force and the revoked keys say of one request. */
export type Matches = Pick<DirectoryPayee, 'otherAccounts' | 'sameAccount' | 'rejectedBefore'> & {
  readonly revokedAskers: readonly Actor[];
};

export const NO_MATCHES: Matches = {
  otherAccounts: [],
  sameAccount: [],
  rejectedBefore: null,
  revokedAskers: [],
};

type Row = Omit<PayeeMatch, 'status' | 'mandateId'> & {
  readonly wanted: string;
  readonly list: 'otherAccounts' | 'sameAccount';
  readonly status: PayeeMatch['status'] | 'rejected';
  readonly mandateId: string | null;
};

const SHOWN = 10;

type Column = 'name_key' | 'recipient' | 'payee_id';

/**
 * A range in the index's order, where an equality would do. Once most mandates list one supplier, Postgres expects every row to
 * equal any value, and would read the whole table for each request.
 */
const firstWith = (column: Column): string =>
  `${column} BETWEEN wanted.${column} AND wanted.${column} ORDER BY ${column} LIMIT ${SHOWN}`;

const ELSEWHERE = 'recipient <> wanted.recipient';
const ANOTHER = 'payee_id <> wanted.payee_id';

/** The filters for an agent are in the statement, so that payees that it may not see cannot crowd out those that it may. */
const inDirectory = (list: Row['list'], kind: Row['status']): string => `(
  SELECT '${list}' AS list, payee_id AS id, name, account, kind AS status, NULL AS "mandateId" FROM payee_accounts
  WHERE kind = '${kind}' AND ${ANOTHER}
    AND ($5::text IS NULL OR kind = 'rejected' OR (kind <> 'pending' AND (groups && $6 OR payee_id = ANY($7))
      AND EXISTS (SELECT FROM payee_accounts AS own WHERE own.payee_id = payee_accounts.payee_id AND own.kind = 'approved' OFFSET 0)))
    AND ${list === 'sameAccount' ? firstWith('recipient') : `${ELSEWHERE} AND ${firstWith('name_key')}`})`;

const inMandates = (list: Row['list'], column: Column): string => `(
  SELECT '${list}', payee_id, name, account, 'listed', mandate_id FROM listed_payees
  WHERE valid_until_ms >= $4 AND ($5::text IS NULL OR agent = $5) AND ($8::text IS NULL OR (root_id = $8 AND payee_id = ANY($9)))
    AND ${list === 'sameAccount' ? ANOTHER : ELSEWHERE} AND ${firstWith(column)})`;

const KINDS = ['suspended', 'approved', 'pending'] as const;

const MATCHES = `
  SELECT wanted.payee_id AS wanted, found.*
  FROM unnest($1::text[], $2::text[], $3::text[]) AS wanted (payee_id, name_key, recipient), LATERAL (${[
    ...KINDS.map((kind) => inDirectory('otherAccounts', kind)),
    ...[...KINDS, 'rejected' as const].map((kind) => inDirectory('sameAccount', kind)),
    inMandates('otherAccounts', 'name_key'),
    inMandates('otherAccounts', 'payee_id'),
    inMandates('sameAccount', 'recipient'),
  ].join(' UNION ALL ')}) AS found`;

const ORDER: readonly Row['status'][] = ['suspended', 'approved', 'listed', 'pending'];

/** A suspended payee has a row as approved too, and is listed once. */
function listOf(rows: readonly Row[], list: Row['list']): PayeeMatch[] {
  const distinct = new Map<string, PayeeMatch>();
  for (const wanted of ORDER)
    for (const { id, name, account, status, mandateId, list: within } of rows) {
      const key = JSON.stringify([id, account, mandateId]);
      if (within === list && status === wanted && status !== 'rejected' && !distinct.has(key))
        distinct.set(key, { id, name, account, status, mandateId: mandateId ?? undefined });
    }
  return [...distinct.values()].slice(0, SHOWN);
}

/** By id, for those of the payees that have an open request. Give an agent's `reach`, and states that are narrowed to it. */
export async function readMatches(
  sql: Sql,
  states: readonly PayeeState[],
  reach?: Reach,
): Promise<Map<string, Matches>> {
  const open = states.filter(({ isOpen }) => isOpen);
  const wanted = open.filter(({ inForce, latest }) => isNewPairing(inForce, latest));
  const rows =
    wanted.length === 0
      ? []
      : await sql.query<Row>(MATCHES, [
          ...columnsOf(
            wanted,
            ({ id }) => id,
            ({ latest }) => nameKeyOf(latest.name),
            ({ latest }) => recipientOfAccount(latest.account),
          ),
          await readClockMs(sql),
          ...[reach?.caller.name, reach?.groups, reach?.ids, reach?.listed?.rootId, reach?.listed?.ids],
        ]);
  const rowsOf = new Map(open.map(({ id }): [string, Row[]] => [id, []]));
  for (const row of rows) rowsOf.get(row.wanted)?.push(row);
  const turnedDown = await readPayees(
    sql,
    rows.filter(({ status }) => status === 'rejected').map(({ id }) => id),
  );
  const revoked = await revokedAmong(
    sql,
    open.flatMap(({ latest }) => askersOf(latest).map(({ id }) => id)),
  );
  const rejectionOf = (state: PayeeState, found: readonly Row[]): Matches['rejectedBefore'] => {
    const own = rejectionRepeatedBy(state, state.latest);
    if (own) return { id: state.id, ...own };
    for (const { id } of found) {
      const other = turnedDown.get(id);
      const seen = other && narrowed(other, reach);
      const request = seen?.rejected?.find((each) => isSameAccount(each, state.latest));
      if (request) return { id, ...request };
    }
    return null;
  };
  return new Map(
    open.map((state) => {
      const found = rowsOf.get(state.id) ?? [];
      const matches = {
        otherAccounts: listOf(found, 'otherAccounts'),
        sameAccount: listOf(found, 'sameAccount'),
        rejectedBefore: rejectionOf(state, found),
        revokedAskers: askersOf(state.latest).filter(({ id }) => revoked.has(id)),
      };
      return [state.id, matches];
    }),
  );
}

/** Where the request's id or name is paid, apart from the payee's own approved account. */
export const paidElsewhere = ({ otherAccounts }: Matches): PayeeMatch[] =>
  otherAccounts.filter(({ status }) => status !== 'pending');
