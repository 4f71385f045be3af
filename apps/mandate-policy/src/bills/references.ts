import type { EventData } from '#contracts';
import { columnsOf, type Sql } from '#eventing';
import type { BillRow, Resemblance } from '#spending';
import { sha256Hex } from '#signing';
import { idFloor } from '../ids.js';
import { BILL_COLUMNS } from './bill-rows.js';

export type Reference = NonNullable<EventData<'payment.held'>['resembles']>[number];

/** How many earlier payments a decision records, and a payment shows. */
export const MAX_SIMILAR = 5;

/** An agent gets its decision as a receipt, so that must not give away another agent's payment. */
export const referenceTo = ({ kind, earlier }: Resemblance): Reference => ({
  kind,
  decidedAt: new Date(earlier.decidedAtMs).toISOString(),
  idHash: sha256Hex(earlier.id),
});

/** By `idHash`. An id begins with its millisecond, so only the payments of that one are hashed. */
export async function readReferenced(
  sql: Sql,
  references: readonly Reference[],
): Promise<Map<string, BillRow>> {
  if (references.length === 0) return new Map();
  const rows = await sql.query<BillRow & { hash: string }>(
    `SELECT wanted.hash, payment.* FROM unnest($1::text[], $2::text[], $3::text[]) AS wanted (hash, low, high), LATERAL (
       SELECT ${BILL_COLUMNS} FROM payments
       WHERE id >= wanted.low AND id < wanted.high AND encode(sha256(convert_to(id, 'UTF8')), 'hex') = wanted.hash LIMIT 1
     ) AS payment`,
    columnsOf(
      [...new Map(references.map((each) => [each.idHash, each])).values()],
      ({ idHash }) => idHash,
      ({ decidedAt }) => idFloor('pay', Date.parse(decidedAt)),
      ({ decidedAt }) => idFloor('pay', Date.parse(decidedAt) + 1),
    ),
  );
  return new Map(rows.map(({ hash, ...row }) => [hash, row]));
}
