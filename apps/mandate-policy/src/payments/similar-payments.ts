import { timeOfId, type Caller, type Concern, type Payment, type SimilarPayment } from '#contracts';
import { readClockMs, type Sql } from '#eventing';
import {
  ACCOUNT_CHANGE,
  billOf,
  invoiceNow,
  storedBillOf,
  isReadableBy,
  type AccountStanding,
  type Bill,
  type BillRow,
} from '#spending';
import { formatAmount } from '#money';
import { readEarlierBills } from '../bills/earlier-payments.js';
import { MAX_SIMILAR, readReferenced, type Reference } from '../bills/references.js';
import { AccountStandings } from '../directory/account-standings.js';
import { revokedAmong } from '../revoked-keys/revoked-keys.js';
import { readHeldTwins } from './held-twins.js';
import { naming, readOtherAddresses } from './other-addresses.js';
import { paymentView, remainingOf, reviewOf, type DecidedPayment } from './payment-view.js';
import { readEvidenceMarks } from './proposal-texts.js';
import { readUnusual } from './unusual.js';

interface Found {
  readonly kind: SimilarPayment['kind'];
  readonly row: BillRow;
}

export const referencesIn = ({ decision }: DecidedPayment): Reference[] =>
  decision.event.data.resembles ?? [];

/** A hold may have ended because its invoice was paid meanwhile. */
const isLookedUpAfresh = ({ row }: DecidedPayment): boolean =>
  row.status === 'held' || (row.status === 'rejected' && row.status_detail !== null);

function similarView({ kind, row }: Found): SimilarPayment {
  const { id, status, agent, currency } = row;
  return {
    kind,
    id,
    status,
    agent,
    amount: formatAmount(BigInt(row.cents), currency),
    currency,
    payee: row.payee ?? '',
    invoice: row.invoice ?? undefined,
    decidedAt: new Date(timeOfId(id)).toISOString(),
    review: reviewOf(row),
  };
}

const SUSPENDED: Concern = {
  reason: 'suspended',
  message: 'Its account is suspended now, so it cannot be approved until that is lifted.',
};

const TWIN: Concern = {
  reason: 'possible_duplicate',
  message:
    'Its agent asked for this amount for this payee twice, while one of the two waited for a person. It may be a retry.',
};

/** An open hold's concerns, with what has happened since it was decided. */
function concernsNow(
  { concerns = [], approvals }: Payment,
  { isSuspended, isChanging }: AccountStanding,
  revokedKeys: ReadonlySet<string>,
  hasTwin: boolean,
): Concern[] | undefined {
  const names = (approvals?.by ?? []).filter(({ by }) => revokedKeys.has(by.id)).map(({ by }) => by.name);
  const revoked = {
    reason: 'approver_revoked',
    message: `The key that ${names.join(' and ')} approved it with has since been revoked. That approval still counts, so reject the payment if you doubt it.`,
  };
  const news = [
    hasTwin && TWIN,
    isSuspended && SUSPENDED,
    isChanging && ACCOUNT_CHANGE,
    names.length > 0 && revoked,
  ]
    .filter((each) => each !== false)
    .filter(({ reason }) => !concerns.some((each) => each.reason === reason));
  return concerns.length + news.length > 0 ? [...concerns, ...news] : undefined;
}

/**
 * Payments as this caller sees them, with those that they resemble. An approver must also see what has come since the
 * hold was decided, so for a hold that is looked up again.
 */
export async function viewsWithSimilar(
  sql: Sql,
  payments: readonly DecidedPayment[],
  caller: Caller,
): Promise<Payment[]> {
  const holds = payments.filter(isLookedUpAfresh).map(({ row }) => row);
  const [marks, nowMs] = await Promise.all([
    readEvidenceMarks(
      sql,
      holds.map(({ id }) => id),
    ),
    holds.length > 0 ? readClockMs(sql) : 0,
  ]);
  const bills = new Map<string, Bill>(
    holds.map((row) => [row.id, { ...billOf(row), evidenceMark: marks.get(row.id) }]),
  );
  const billsWithTotal = new Map(
    payments.filter(({ row }) => row.invoice_total !== null).map(({ row }) => [row.id, storedBillOf(row)]),
  );
  const [recorded, others, accounts, revokedKeys, addresses, unusual] = await Promise.all([
    readReferenced(sql, payments.flatMap(referencesIn)),
    readEarlierBills(sql, [...new Set([...bills.values(), ...billsWithTotal.values()])]),
    AccountStandings.read(
      sql,
      [...bills.values()].map(({ recipient }) => recipient),
      nowMs,
    ),
    revokedAmong(
      sql,
      holds.flatMap(({ approvals }) => approvals?.given.map(({ by }) => by.id) ?? []),
    ),
    readOtherAddresses(sql, payments),
    // An agent would learn of others' payments, and what to stay under.
    readUnusual(
      sql,
      holds
        .filter((row) => caller.role !== 'agent' && row.status === 'held' && row.run_id === null)
        .map(({ id }) => id),
    ),
  ]);
  const twins = await readHeldTwins(sql, holds, bills, others);
  return payments.map((payment) => {
    const view = naming(paymentView(payment), addresses.get(payment.row.id));
    const bill = bills.get(view.id);
    const isOfDirectory = payment.decision.event.data.listing !== undefined;
    const comparison = { nowMs, terms: { repeatWindow: 'PT0S' }, isOfDirectory };
    const found: Found[] = [
      ...referencesIn(payment).flatMap(({ kind, idHash }) => {
        const row = recorded.get(idHash);
        return row ? [{ kind, row }] : [];
      }),
      ...(bill ? others.resembling(bill, comparison, view.id) : []).map(({ kind, earlier }) => ({
        kind,
        row: earlier.row,
      })),
      ...(twins.get(view.id) ?? []).map(({ row }): Found => ({ kind: 'same_amount', row })),
    ];
    const similar = found
      .filter(
        ({ row }, at) =>
          isReadableBy(caller, row) && found.findIndex((each) => each.row.id === row.id) === at,
      )
      .slice(0, 2 * MAX_SIMILAR)
      .map(similarView);
    const own = billsWithTotal.get(view.id);
    const now = own && invoiceNow(own, others.resembling(own, comparison, view.id));
    return {
      ...view,
      ...(now && {
        invoiceTotal: formatAmount(now.totalCents, view.currency),
        invoiceRemaining: remainingOf(payment.row, now.totalCents, now.othersCents),
      }),
      unusual: unusual.get(view.id),
      similar: similar.length > 0 ? similar : undefined,
      concerns:
        bill && view.status === 'held'
          ? concernsNow(view, accounts.of(bill.recipient, bill.agent), revokedKeys, twins.has(view.id))
          : view.concerns,
    };
  });
}
