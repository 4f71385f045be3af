import { createHash } from 'node:crypto';
import { decimal } from './amounts.js';
import { effectOnBalance, type Books } from './books.js';
import type { Row, Settings } from './records.js';

/** Holds and reserves move money between the available and the withheld balance, and leave the total as it is. */
const HOLD = /^T(1105|111[01]|150[0-3]|21(0[1-9]|1[0-5]))$/;
const MOVES_NOTHING = /^T(130[0-2]|9800)$/;

const derivedId = (id: string, code: string): string =>
  `9H${createHash('sha256').update(`${id}${code}`).digest('hex').slice(0, 15).toUpperCase()}`;

/** A payout is three rows: a hold of its amount and fee, the payout, and the release. */
function rowsOfPayout(row: Row, { payoutHoldRows, payoutReferenceInSearch }: Settings): Row[] {
  const payout = payoutReferenceInSearch ? row : { ...row, reference: undefined };
  if (!payoutHoldRows || row.status === 'D') return [payout];
  const { currency, createdAt } = row;
  const beside = (code: string, sign: bigint, relatedId?: string): Row => {
    const id = derivedId(row.id, code);
    const amount = decimal(sign * effectOnBalance(row), currency);
    return {
      id,
      transactionId: id,
      code,
      status: 'S',
      amount,
      fee: '0',
      currency,
      relatedId,
      createdAt,
      updatedAt: createdAt,
    };
  };
  return [beside('T1503', 1n), payout, beside('T1105', -1n, row.transactionId)];
}

/** The rows that search lists for an inclusive range of seconds, of those that exist at `visibleUntil`. */
export function rowsBetween(books: Books, start: number, end: number, visibleUntil: number): Row[] {
  const isListed = ({ createdAt, updatedAt }: Row): boolean => {
    const at = Math.floor((books.settings.searchDate === 'updated' ? updatedAt : createdAt) / 1000) * 1000;
    return start <= at && at <= end;
  };
  const rows: Row[] = [];
  for (const stored of books.journal.table('rows').values()) {
    if (stored.createdAt > visibleUntil || stored.updatedAt < start) continue;
    const row = stored.updatedAt > visibleUntil ? asItWas(stored, visibleUntil) : stored;
    const isPayout = books.transfer(row.id)?.kind === 'payout';
    rows.push(...(isPayout ? rowsOfPayout(row, books.settings) : [row]).filter(isListed));
  }
  return rows.sort((left, right) => left.createdAt - right.createdAt);
}

/** A change that the data has not reached yet. */
function asItWas(row: Row, at: number): Row {
  const { createdAt, completedAt = createdAt } = row;
  return completedAt > at
    ? { ...row, status: 'P', updatedAt: createdAt }
    : { ...row, status: 'S', updatedAt: completedAt };
}

function countsFrom(row: Row, { pendingInBalance }: Settings): number {
  if (pendingInBalance === 'all' || (pendingInBalance === 'debits' && row.amount.startsWith('-')))
    return row.createdAt;
  return row.status === 'P' ? Infinity : (row.completedAt ?? row.createdAt);
}

export interface Balance {
  total: bigint;
  withheld: bigint;
}

/** How the rows up to a whole second have changed each currency's balance. */
export function changesUntil(books: Books, asOf: number): Map<string, Balance> {
  const end = asOf + (books.settings.balanceHoldsItsSecond ? 1000 : 0);
  const changes = new Map<string, Balance>();
  for (const row of books.journal.table('rows').values()) {
    if (MOVES_NOTHING.test(row.code) || countsFrom(row, books.settings) >= end) continue;
    const change = changes.get(row.currency) ?? { total: 0n, withheld: 0n };
    if (HOLD.test(row.code)) change.withheld -= effectOnBalance(row);
    else change.total += effectOnBalance(row);
    changes.set(row.currency, change);
  }
  return changes;
}
