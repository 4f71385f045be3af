import { ACTIVITY_LISTED, type KeyActivity, type PaymentStatus, type RevocationEffects } from '#contracts';
import type { Sql } from '#eventing';
import { formatAmount } from '#money';
import { LISTED } from '../holds/ending.js';
import { idFloor } from '../ids.js';
import { statusOf, type PayeeState } from '../directory/payee-state.js';
import { paymentView, readDecidedPayments } from '../payments/payment-view.js';
import { KEY_REVOKED } from '../revoked-keys/revoked-keys.js';

type Payments = KeyActivity['payments'];

const ITS_KEYS = 'SELECT key_id FROM revoked_keys WHERE revoked_key_id = $1';
const PROPOSED = `key_id = ANY(ARRAY(${ITS_KEYS}))`;

async function readPayments(
  sql: Sql,
  condition: string,
  values: unknown[],
  limit = ACTIVITY_LISTED,
): Promise<Payments> {
  const rows = await sql.query<{ id: string; total: number }>(
    `SELECT id, count(*) OVER ()::int AS total FROM payments WHERE ${condition} ORDER BY id DESC LIMIT ${limit}`,
    values,
  );
  const payments = await readDecidedPayments(
    sql,
    'id',
    rows.map(({ id }) => id),
  );
  const items = payments
    .map((payment) => paymentView(payment))
    .map(({ id, status, amount, currency, payee, decidedAt }) => ({
      id,
      status,
      amount,
      currency,
      payee,
      decidedAt,
    }))
    .sort((a, b) => (a.id < b.id ? 1 : -1));
  return { items, count: rows[0]?.total ?? 0 };
}

/** A denied proposal may name any amount in any currency, so it is in no sum. */
async function readTotals(sql: Sql, keyId: string, firstId: string): Promise<KeyActivity['totals']> {
  const rows = await sql.query<{ status: PaymentStatus; currency: string; cents: string; count: number }>(
    `SELECT status, currency, sum(cents)::text AS cents, count(*)::int FROM payments
     WHERE ${PROPOSED} AND id >= $2 AND verdict <> 'DENY' GROUP BY 1, 2 ORDER BY 1, 2`,
    [keyId, firstId],
  );
  return rows.map(({ cents, ...total }) => ({
    ...total,
    amount: formatAmount(BigInt(cents), total.currency),
  }));
}

function readApprovals(sql: Sql, keyId: string, since: string): Promise<Payments> {
  return readPayments(
    sql,
    `verdict = 'HOLD' AND hold_expires_at >= $2 AND (
       (approved_at >= $2 AND review #>> '{by,id}' = $1) OR EXISTS (
         SELECT FROM json_array_elements(approvals->'given') AS given
         WHERE given #>> '{by,id}' = $1 AND (given->>'at')::timestamptz >= $2
       ))`,
    [keyId, since],
  );
}

async function readPayeeRequests(
  sql: Sql,
  keyId: string,
  since: string,
): Promise<KeyActivity['payeeRequests']> {
  const rows = await sql.query<{ state: PayeeState; total: number }>(
    `SELECT (SELECT state FROM payees WHERE id = newest.id), total FROM (
       SELECT id, asked_at, count(*) OVER ()::int AS total FROM payees
       WHERE asking_key = ANY(ARRAY(${ITS_KEYS})) AND asked_at >= $2 ORDER BY asked_at DESC, id LIMIT ${ACTIVITY_LISTED}
     ) AS newest ORDER BY asked_at DESC, id`,
    [keyId, since],
  );
  const items = rows.map(({ state }) => {
    const { name, account, version } = state.latest;
    const isRejected = state.rejected?.[0]?.version === version;
    return { id: state.id, name, account, status: isRejected ? 'rejected' : statusOf(state) };
  });
  return { items, count: rows[0]?.total ?? 0 };
}

/** Read from the tables, so that the answer is the same whoever ended the holds, and when it is asked for again. */
export async function readEffects(sql: Sql, keyId: string, since: string): Promise<RevocationEffects> {
  const firstId = idFloor('pay', Date.parse(since));
  const [ended, payments, totals, approvals, payeeRequests] = await Promise.all([
    readPayments(
      sql,
      `${PROPOSED} AND verdict = 'HOLD' AND status_detail = $2`,
      [keyId, KEY_REVOKED.message],
      LISTED,
    ),
    readPayments(sql, `${PROPOSED} AND id >= $2`, [keyId, firstId]),
    readTotals(sql, keyId, firstId),
    readApprovals(sql, keyId, since),
    readPayeeRequests(sql, keyId, since),
  ]);
  const holds = ended.items.map(({ id, amount, currency, payee }) => ({
    id,
    amount,
    currency,
    payee: payee ?? '',
    cause: KEY_REVOKED.message,
  }));
  return {
    stopped: { holds, holdCount: ended.count },
    activity: { since, payments, totals, approvals, payeeRequests },
  };
}
