import { centsRoundedUp, formatAmount, type Cents } from '#money';
import { kindOfCode } from './codes.js';

interface Money {
  readonly amount: string;
  readonly currency: string;
}

/** A row of Transaction Search. Money out and fees are negative. */
export interface BalanceRow {
  readonly transactionId: string;
  readonly code?: string;
  readonly status?: string;
  readonly money: Money;
  readonly fee?: Money;
  readonly relatedId?: string;
  readonly initiatedAt: string;
  readonly updatedAt?: string;
}

export interface BalanceWindow {
  readonly from: number;
  readonly to: number;
  /** Total balances, which include withheld money. */
  readonly opening: readonly Money[];
  readonly closing: readonly Money[];
}

/** `readings` says how the rows were counted whose part in the balance is not confirmed, where that mattered. */
export type BalanceResult =
  | { readonly kind: 'agree'; readonly readings: string[] }
  | { readonly kind: 'differ'; readonly detail: string };

/** Rows that a balance either counts in this window or does not, all alike. `cents` is the change from the first reading. */
interface Choice {
  cents: Cents;
  readonly readings: readonly [string, string];
}

/** Each choice doubles the sums that pass, and with them the chance that one hides a missing row. */
const MAX_CHOICES = 10;
const HOLD_RANGE = /^T(13|15|21)/;

class CurrencySum {
  excess = 0n;
  readonly choices = new Map<string, Choice>();

  offer(readings: Choice['readings'], cents: Cents): void {
    const choice = this.choices.get(readings[0]) ?? { cents: 0n, readings };
    choice.cents += cents;
    this.choices.set(readings[0], choice);
  }

  /** The readings under which the sum is right, if there are any. */
  solve(): string[] | undefined {
    const choices = [...this.choices.values()].filter(({ cents }) => cents !== 0n);
    if (choices.length > MAX_CHOICES) return this.excess === 0n ? [] : undefined;
    for (let taken = 0; taken < 2 ** choices.length; taken++) {
      const isTaken = (index: number): boolean => (taken & (1 << index)) !== 0;
      if (choices.reduce((sum, { cents }, index) => (isTaken(index) ? sum + cents : sum), this.excess) === 0n)
        return choices.map(({ readings }, index) => readings[isTaken(index) ? 1 : 0]);
    }
    return undefined;
  }
}

function addRow(
  sum: CurrencySum,
  row: BalanceRow,
  cents: Cents,
  holds: (time: string) => boolean,
  { isOrphan, isCoarse }: { isOrphan: boolean; isCoarse: boolean },
): void {
  const { code = '', status = 'S', money, initiatedAt, updatedAt = initiatedAt } = row;
  const isDebit = money.amount.startsWith('-');
  const kind = kindOfCode(code, isDebit);
  if (kind === 'hold') return;
  const early = holds(initiatedAt) ? cents : 0n;
  if (kind === 'memo' || (kind === 'unknown' && HOLD_RANGE.test(code)))
    return sum.offer([`${code} does not change the balance`, `${code} changes the balance`], early);
  sum.excess += early;
  // Funding is as large as the payment that it funds, so to leave it out would hide that the payment is missing.
  if (kind === 'funding' && isOrphan && early !== 0n) return;
  const late = status !== 'P' && holds(updatedAt) ? cents : 0n;
  const rows = `${isCoarse ? '' : `${code} `}${isDebit ? 'debits' : 'credits'} with status ${status}`;
  sum.offer([`${rows} count from their start`, `${rows} count only on completion`], late - early);
}

function sumsOf(
  window: BalanceWindow,
  rows: readonly BalanceRow[],
  { shiftMs, isCoarse }: { shiftMs: number; isCoarse: boolean },
): Map<string, CurrencySum> {
  const sums = new Map<string, CurrencySum>();
  const sumOf = (currency: string): CurrencySum =>
    sums.get(currency) ?? (sums.set(currency, new CurrencySum()).get(currency) as CurrencySum);
  for (const { amount, currency } of window.opening) sumOf(currency).excess += centsRoundedUp(amount);
  for (const { amount, currency } of window.closing) sumOf(currency).excess -= centsRoundedUp(amount);
  const holds = (time: string): boolean =>
    window.from + shiftMs <= Date.parse(time) && Date.parse(time) < window.to + shiftMs;
  const ids = new Set(rows.map(({ transactionId }) => transactionId));
  for (const row of rows.filter(({ status }) => status !== 'D')) {
    // An agreement's or a subscription's id has a hyphen, and names no row.
    const isOrphan = /^\w+$/.test(row.relatedId ?? '') && !ids.has(row.relatedId ?? '');
    for (const { amount, currency } of row.fee ? [row.money, row.fee] : [row.money])
      addRow(sumOf(currency), row, centsRoundedUp(amount), holds, { isOrphan, isCoarse });
  }
  return sums;
}

/**
 * Opening balance plus rows must be the closing balance: a check for missing rows that does not rest on the paging.
 * Holds leave the total as it is. When it starts to count a pending row, and whether it holds the rows of its own second,
 * is not confirmed, so either is accepted. `rows` may include rows of other windows.
 */
export function checkBalance(window: BalanceWindow, rows: readonly BalanceRow[]): BalanceResult {
  let detail: string | undefined;
  for (const shiftMs of [0, 1]) {
    let sums = sumsOf(window, rows, { shiftMs, isCoarse: false });
    const isTooFine = ({ choices }: CurrencySum): boolean =>
      [...choices.values()].filter(({ cents }) => cents !== 0n).length > MAX_CHOICES;
    if ([...sums.values()].some(isTooFine)) sums = sumsOf(window, rows, { shiftMs, isCoarse: true });
    const solved = [...sums].map(([currency, sum]) => ({ currency, sum, readings: sum.solve() }));
    const off = solved.filter(({ readings }) => !readings);
    const readings = new Set(solved.flatMap((each) => each.readings ?? []));
    if (shiftMs > 0) readings.add('a balance holds the rows of its own second');
    if (off.length === 0) return { kind: 'agree', readings: [...readings] };
    detail ??= off.map(({ currency, sum }) => `${formatAmount(sum.excess, currency)} ${currency}`).join(', ');
  }
  return {
    kind: 'differ',
    detail: `The opening balance plus the rows misses the closing balance by ${detail}.`,
  };
}
