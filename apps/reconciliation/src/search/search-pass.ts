import {
  isDataUnavailable,
  isResultSetTooLarge,
  readSearchWindow,
  readWindowBalances,
  type Failure,
  type ReportReader,
  type SearchWindow,
} from '#paypal-client';
import { changesTheBalance, checkBalance, kindOfCode, type BalanceResult } from '#statements';
import { DAY_MS, iso, type Span } from '../spans.js';
import type { BookRow } from '../store/book-rows.js';
import { Neighbours } from './neighbours.js';
import { halvesOf } from './search-plan.js';
import { searchKeyOf, toBookRow } from './search-rows.js';

export interface CheckedWindow {
  readonly window: SearchWindow;
  /** A window that `differ`s gives no coverage. */
  readonly balances: 'agree' | 'differ' | 'unknown';
  /** The keys of stored pending rows that search no longer lists anywhere: it leaves out what was denied. */
  readonly denied: readonly string[];
}

export interface SearchStore {
  saveRows(rows: readonly BookRow[]): Promise<void>;
  pendingKeys(span: Span): Promise<string[]>;
  commit(checked: CheckedWindow): Promise<void>;
}

export interface PassOptions {
  readonly now: number;
  /** Why the credentials are not those of our account, given the account that PayPal names. */
  readonly objectionTo: (accountId: string | undefined) => string | undefined;
  /** For a period that was named: the windows after it may never be read for their own sake. */
  readonly looksAhead: boolean;
  /** The starts of windows that went wrong in earlier passes. This pass brings it up to date. */
  readonly troubled: Set<number>;
  readonly signal?: AbortSignal;
}

export interface PassResult {
  rows: number;
  readonly problems: string[];
}

type Check = BalanceResult | { readonly kind: 'unknown' };

/** What went wrong with a window. `all` would go wrong with every other too. */
interface Trouble {
  readonly extent: 'all' | 'no_data' | 'too_large' | 'window';
  readonly problem: string;
}

function troubleOf(failure: Failure): Trouble {
  const notRead = (extent: Trouble['extent'], why: string): Trouble => ({
    extent,
    problem: `was not read. ${why}`,
  });
  if (isDataUnavailable(failure))
    return notRead('no_data', 'PayPal has no data for it yet, which does not mean that it is empty.');
  if (isResultSetTooLarge(failure)) return notRead('too_large', failure.detail);
  if (failure.kind === 'refused' && failure.status === 403)
    return notRead('all', `${failure.detail} Switch on Transaction Search for the app.`);
  return notRead(failure.kind === 'deferred' ? 'all' : 'window', failure.detail);
}

/** Balances that agree show that rows without an amount moved nothing, unless a payment and its funding cancel out. */
function withOddRows({ oddRows }: SearchWindow, check: Check): Check {
  const [first] = oddRows;
  if (!first) return check;
  const mayPay = oddRows.some(({ code = '' }) =>
    ['payment', 'unknown', 'withdrawal'].includes(kindOfCode(code, true)),
  );
  const haveNoAmount = oddRows.every(({ flaw }) => flaw === 'no_amount');
  if (check.kind === 'agree' && haveNoAmount && (oddRows.length === 1 || !mayPay)) return check;
  const example = first.transactionId === undefined ? '' : `, such as ${first.transactionId}`;
  return {
    kind: 'differ',
    detail: `${oddRows.length} of its rows cannot be read${example}. Import a statement of that time.`,
  };
}

/** A debit that the balance counts did move money, whatever its code says. */
function countedMemos({ rows }: SearchWindow, check: Check): BookRow[] {
  if (check.kind !== 'agree') return [];
  return rows
    .filter(
      ({ code = '', money }) =>
        money.amount.startsWith('-') && check.readings.includes(changesTheBalance(code)),
    )
    .map((row) => ({ ...toBookRow(row), kind: 'unknown' }));
}

/** One pass over windows of Transaction Search. Each is committed by itself, and none that goes wrong stops the rest. */
export class SearchPass {
  private readonly result: PassResult = { rows: 0, problems: [] };
  private readonly neighbours: Neighbours;

  constructor(
    private readonly paypal: ReportReader,
    private readonly store: SearchStore,
    private readonly options: PassOptions,
  ) {
    this.neighbours = new Neighbours(paypal, options.now);
  }

  async run(spans: readonly Span[]): Promise<PassResult> {
    const { troubled, signal, looksAhead } = this.options;
    const windows = spans.map((span) => ({ span, isRepeat: troubled.has(span.from) }));
    for (let next = windows.shift(); next && !signal?.aborted; next = windows.shift()) {
      const { span, isRepeat } = next;
      const trouble = await this.take(span);
      if (trouble) troubled.add(span.from);
      else troubled.delete(span.from);
      if (!trouble) continue;
      // Trouble that lasts is narrowed down to a day, so that it costs the days around it nothing.
      const narrows = trouble.extent === 'window' && isRepeat && span.to - span.from > DAY_MS;
      const halves = narrows || trouble.extent === 'too_large' ? halvesOf(span) : undefined;
      if (halves) windows.unshift(...halves.map((half) => ({ span: half, isRepeat })));
      else this.result.problems.push(`${iso(span.from)} to ${iso(span.to)} ${trouble.problem}`);
      // "No data" means that the start is later than the data, unless it is said again of the same start. No later pass
      // comes back to a period that was named.
      if (trouble.extent === 'all' || (trouble.extent === 'no_data' && !isRepeat && !looksAhead)) break;
    }
    return this.result;
  }

  private async take(span: Span, isSecondTry = false): Promise<Trouble | undefined> {
    const window = await readSearchWindow(this.paypal, span);
    if (window.kind !== 'read') return troubleOf(window);
    const objection = this.options.objectionTo(window.accountId);
    if (objection !== undefined) return troubleOf({ kind: 'deferred', detail: objection });
    this.neighbours.note(window);
    await this.store.saveRows(window.rows.map(toBookRow));
    if (window.span.to <= window.span.from) return undefined;
    const balances = await readWindowBalances(this.paypal, window.span);
    if (balances.kind !== 'read' && balances.kind !== 'unavailable') return troubleOf(balances);
    const sum = (): Check =>
      balances.kind === 'read'
        ? checkBalance(balances, [...window.rows, ...this.neighbours.of(window)])
        : { kind: 'unknown' };
    // A row can change between the two calls.
    if (!isSecondTry && sum().kind === 'differ') return this.take(span, true);
    const check = withOddRows(window, await this.sumWithNeighbours(window.span, sum));
    const denied = check.kind === 'differ' ? [] : await this.deniedIn(window);
    await this.store.saveRows([...this.neighbours.of(window).map(toBookRow), ...countedMemos(window, check)]);
    await this.store.commit({ window, balances: check.kind, denied });
    this.result.rows += window.rows.length;
    return check.kind === 'differ'
      ? { extent: 'window', problem: `is not covered. ${check.detail}` }
      : undefined;
  }

  private async sumWithNeighbours(span: Span, sum: () => Check): Promise<Check> {
    const [next, ...later] = this.neighbours.after(span);
    // A sum can agree by lacking both a payment and its funding, where the funding has only moved to the next window.
    const isLongPast = next !== undefined && [span, next].every(({ from, to }) => to - from > DAY_MS);
    if (next && (this.options.looksAhead || isLongPast)) await this.neighbours.read(next);
    const earlier = this.neighbours.before(span);
    let check = sum();
    for (const other of [...(next ? [next] : []), ...earlier.slice(0, 1), ...later, ...earlier.slice(1)]) {
      if (check.kind !== 'differ') break;
      await this.neighbours.read(other);
      check = sum();
    }
    return check;
  }

  /** A pending row also leaves its window when it completes, so it counts as denied only if no later window has it. */
  private async deniedIn(window: SearchWindow): Promise<string[]> {
    const pending = await this.store.pendingKeys(window.span);
    const gone = (): string[] => {
      const listed = new Set([...window.rows, ...this.neighbours.of(window)].map(searchKeyOf));
      return pending.filter((key) => !listed.has(key));
    };
    if (pending.length === 0 || window.oddRows.length > 0) return [];
    for (const later of this.neighbours.after(window.span))
      if (gone().length === 0 || !(await this.neighbours.read(later))) return [];
    return gone();
  }
}
