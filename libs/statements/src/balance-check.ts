import type { Money } from '#contracts';
import { centsRoundedUp, formatAmount, type Cents } from '#money';
import { kindOfCode } from './codes.js';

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

/** The reading under which a code that should move nothing does. */
export const changesTheBalance = (code: string): string => `${code} changes the balance`;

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

/** The two readings of a row's part in the balance, and the instant from which it counts under each. */
interface Readings {
  readonly names: Choice['readings'];
  readonly times: readonly [number, number];
}

function readingsOf(row: BalanceRow, isCoarse: boolean): Readings | undefined {
  const { code = '', status = 'S', money, initiatedAt, updatedAt = initiatedAt } = row;
  const isDebit = money.amount.startsWith('-');
  const kind = kindOfCode(code, isDebit);
  const start = Date.parse(initiatedAt);
  if (kind === 'hold') return undefined;
  if (kind === 'memo' || (kind === 'unknown' && HOLD_RANGE.test(code)))
    return {
      names: [`${code} does not change the balance`, changesTheBalance(code)],
      times: [Infinity, start],
    };
  const rows = `${isCoarse ? '' : `${code} `}${isDebit ? 'debits' : 'credits'} with status ${status}`;
  return {
    names: [`${rows} count from their start`, `${rows} count only on completion`],
    times: [start, status === 'P' ? Infinity : Date.parse(updatedAt)],
  };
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
  const holds = (at: number): boolean => window.from + shiftMs <= at && at < window.to + shiftMs;
  const ids = new Set(rows.map(({ transactionId }) => transactionId));
  for (const row of rows.filter(({ status }) => status !== 'D')) {
    const readings = readingsOf(row, isCoarse);
    if (!readings) continue;
    const [usual, other] = readings.times.map(holds);
    // An agreement's or a subscription's id has a hyphen, and names no row.
    const isOrphan = /^\w+$/.test(row.relatedId ?? '') && !ids.has(row.relatedId ?? '');
    // Funding is as large as the payment that it funds, so to leave it out would hide that the payment is missing.
    const isFixed = usual && isOrphan && kindOfCode(row.code ?? '', false) === 'funding';
    for (const { amount, currency } of row.fee ? [row.money, row.fee] : [row.money]) {
      const [sum, cents] = [sumOf(currency), centsRoundedUp(amount)];
      if (usual) sum.excess += cents;
      if (!isFixed) sum.offer(readings.names, (other ? cents : 0n) - (usual ? cents : 0n));
    }
  }
  return sums;
}

/** A way to count the rows under which a window adds up. */
export interface BalanceReading {
  readonly readings: string[];
  /** Whether a balance holds the rows of its own second. */
  readonly holdsItsSecond: boolean;
  /** The instant from which the balance counts a row. Infinity if it does not, or not yet. */
  countsFrom(row: BalanceRow): number;
}

/**
 * Opening balance plus rows must be the closing balance. Holds leave the total as it is. When it starts to count a pending
 * row, and whether it holds the rows of its own second, is not confirmed, so either is accepted. `rows` may include rows
 * of other windows. A text says by how much the sums miss.
 */
export function findReading(window: BalanceWindow, rows: readonly BalanceRow[]): BalanceReading | string {
  let missedBy: string | undefined;
  const isTooFine = ({ choices }: CurrencySum): boolean =>
    [...choices.values()].filter(({ cents }) => cents !== 0n).length > MAX_CHOICES;
  for (const shiftMs of [0, 1]) {
    const fine = sumsOf(window, rows, { shiftMs, isCoarse: false });
    const isCoarse = [...fine.values()].some(isTooFine);
    const sums = isCoarse ? sumsOf(window, rows, { shiftMs, isCoarse }) : fine;
    const solved = new Map([...sums].map(([currency, sum]) => [currency, sum.solve()]));
    const off = [...sums].filter(([currency]) => !solved.get(currency));
    missedBy ??= off.map(([currency, sum]) => `${formatAmount(sum.excess, currency)} ${currency}`).join(', ');
    if (off.length > 0) continue;
    return {
      readings: [...new Set([...solved.values()].flatMap((each) => each ?? []))],
      holdsItsSecond: shiftMs > 0,
      countsFrom(row) {
        const readings = readingsOf(row, isCoarse);
        return (
          readings?.times[solved.get(row.money.currency)?.includes(readings.names[1]) ? 1 : 0] ?? Infinity
        );
      },
    };
  }
  return missedBy ?? '';
}

/** A check for missing rows that does not rest on the paging. */
export function checkBalance(window: BalanceWindow, rows: readonly BalanceRow[]): BalanceResult {
  const found = findReading(window, rows);
  if (typeof found === 'string')
    return {
      kind: 'differ',
      detail: `The opening balance plus the rows misses the closing balance by ${found}.`,
    };
  const second = found.holdsItsSecond ? ['a balance holds the rows of its own second'] : [];
  return { kind: 'agree', readings: [...found.readings, ...second] };
}
