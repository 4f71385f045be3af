import { timeOfId, type Terms } from '#contracts';
import type { Sql } from '#eventing';
import { repeatWindowMsOf, type Bill, type EarlierBills, type PaymentRow, type StoredBill } from '#spending';

/**
 * A hold outlasts the repeat window, so an agent that asks again after it gets a second hold. For each open hold, this gives
 * the equal payments that waited for a person at the same time. A mandate whose window is off means them.
 */
export async function readHeldTwins(
  sql: Sql,
  holds: readonly PaymentRow[],
  bills: ReadonlyMap<string, Bill>,
  others: EarlierBills,
): Promise<Map<string, StoredBill[]>> {
  const pairs = holds
    .filter(({ status, pay_at: payAt, run_id: runId }) => status === 'held' && !payAt && !runId)
    .flatMap((hold) => {
      const bill = bills.get(hold.id) as Bill;
      const isAlike = (other: StoredBill): boolean =>
        (other.state === 'held' || (other.state === 'counted' && other.row.review !== null)) &&
        other.id !== hold.id &&
        [other.agent, other.recipient, other.cents, other.payAtMs].join() ===
          [bill.agent, bill.recipient, bill.cents, undefined].join() &&
        !(other.invoice && bill.invoice) &&
        other.repeats !== hold.id &&
        bill.repeats !== other.id;
      return others.near(bill, isAlike).map((other) => ({ hold, other }));
    });
  const twins = new Map<string, StoredBill[]>();
  if (pairs.length === 0) return twins;
  const rows = await sql.query<Pick<Terms, 'repeatWindow'> & { answeredAt: Date | null }>(
    `SELECT (SELECT terms ->> 'repeatWindow' FROM mandates WHERE id = version) AS "repeatWindow",
       (SELECT answered_at FROM payments WHERE id = other) AS "answeredAt"
     FROM unnest($1::text[], $2::text[]) WITH ORDINALITY AS pair (version, other, nth) ORDER BY nth`,
    [pairs.map(({ hold }) => hold.version_id), pairs.map(({ other }) => other.id)],
  );
  for (const [at, { hold, other }] of pairs.entries()) {
    const { repeatWindow, answeredAt } = rows[at] ?? {};
    const isOn = repeatWindowMsOf({ repeatWindow: repeatWindow ?? undefined }) > 0;
    if (isOn && (answeredAt?.getTime() ?? Infinity) >= timeOfId(hold.id))
      twins.set(hold.id, [...(twins.get(hold.id) ?? []), other]);
  }
  return twins;
}
