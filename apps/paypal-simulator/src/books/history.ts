import { createHash } from 'node:crypto';
import { decimal, hundredths } from './amounts.js';
import { effectOnBalance, type Books } from './books.js';
import type { Row, Settings, Transfer } from './records.js';

/** Holds and reserves move money between the available and the withheld balance, and leave the total as it is. */
const HOLD = /^T(1105|111[01]|150[0-3]|21(0[1-9]|1[0-5]))$/;
const MOVES_NOTHING = /^T(130[0-2]|9800)$/;

const derivedId = (id: string, code: string): string =>
  `9H${createHash('sha256').update(`${id}${code}`).digest('hex').slice(0, 15).toUpperCase()}`;

const costOf = (item: Transfer | undefined): bigint =>
  item ? hundredths(item.amount) + hundredths(item.fee) : 0n;

/** A batch has one hold, of all its amounts and fees, listed before its first item. A release follows each item. */
function rowsOfPayout(books: Books, row: Row, item: Transfer): Row[] {
  const { payoutHoldRows, payoutReferenceInSearch } = books.settings;
  const payout = payoutReferenceInSearch ? row : { ...row, reference: undefined };
  if (!payoutHoldRows || item.denial) return [payout];
  const { currency, createdAt } = row;
  const beside = (code: string, amount: bigint, relatedId?: string): Row => {
    const id = derivedId(row.id, code);
    return {
      id,
      transactionId: id,
      code,
      status: 'S',
      amount: decimal(amount, currency),
      fee: '0',
      currency,
      relatedId,
      createdAt,
      updatedAt: createdAt,
    };
  };
  const release = beside('T1105', costOf(item), row.transactionId);
  const { transferIds = [] } = books.journal.table('batches').get(item.parentId ?? '') ?? {};
  if (transferIds[0] !== item.id) return [payout, release];
  const held = transferIds.reduce((sum, id) => sum + costOf(books.transfer(id)), 0n);
  return [beside('T1503', -held), payout, release];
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
    const item = books.transfer(row.id);
    rows.push(...(item?.kind === 'payout' ? rowsOfPayout(books, row, item) : [row]).filter(isListed));
  }
  return rows.sort((left, right) => left.createdAt - right.createdAt);
}

/** A change that the data has not reached yet. */
function asItWas(row: Row, at: number): Row {
  const { createdAt, completedAt = createdAt } = row;
  if (row.status === 'D' && completedAt <= at) return row;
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
