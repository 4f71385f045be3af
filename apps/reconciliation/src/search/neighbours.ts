import {
  isResultSetTooLarge,
  readSearchWindow,
  SEARCH_LIMITS,
  type ReportReader,
  type SearchRow,
  type SearchWindow,
} from '#paypal-client';
import { gapsIn, holds, merged, wholeSecond, type Span } from '../spans.js';
import { halvesOf, windowsOf } from './search-plan.js';
import { searchKeyOf } from './search-rows.js';

/** A payment can be reversed for 180 days. */
const WINDOWS_EACH_WAY = 6;

/**
 * The rows that changed after they began, as far as one reading has seen them. Search may list such a row under either
 * date, and a balance may count it from either, so a window's sum can depend on rows that only other windows show.
 */
export class Neighbours {
  private readonly rows = new Map<string, SearchRow>();
  private seen: Span[] = [];
  private dataEnd: number;

  constructor(
    private readonly paypal: ReportReader,
    now: number,
  ) {
    this.dataEnd = now;
  }

  note({ span, rows, oddRows, pages }: SearchWindow): void {
    for (const row of rows)
      if ((row.updatedAt ?? row.initiatedAt) !== row.initiatedAt) this.rows.set(searchKeyOf(row), row);
    if (oddRows.every(({ flaw }) => flaw === 'no_amount')) this.seen = merged([...this.seen, span]);
    const refreshedAt = pages.at(-1)?.refreshedAt;
    if (refreshedAt !== undefined) this.dataEnd = wholeSecond(Date.parse(refreshedAt));
  }

  /** Those that began or changed in the window, and that it does not list itself. */
  of({ span, rows }: SearchWindow): SearchRow[] {
    const listed = new Set(rows.map(searchKeyOf));
    const touches = ({ initiatedAt, updatedAt = initiatedAt }: SearchRow): boolean =>
      [initiatedAt, updatedAt].some((time) => holds({ from: span.from, to: span.to + 1 }, Date.parse(time)));
    return [...this.rows].flatMap(([key, row]) => (!listed.has(key) && touches(row) ? row : []));
  }

  /** Nearest first. */
  before({ from }: Span): Span[] {
    const { windowMs } = SEARCH_LIMITS;
    const ends = Array.from({ length: WINDOWS_EACH_WAY }, (_, back) => from - back * windowMs);
    return ends.map((to) => ({ from: to - windowMs, to }));
  }

  /** Nearest first. */
  after({ to }: Span): Span[] {
    return windowsOf([{ from: to, to: this.dataEnd }], this.dataEnd).slice(0, WINDOWS_EACH_WAY);
  }

  /** Answers whether all of the span has been read now. */
  async read(span: Span): Promise<boolean> {
    const windows = windowsOf(gapsIn(span, this.seen), this.dataEnd);
    for (let next = windows.shift(); next; next = windows.shift()) {
      const window = await readSearchWindow(this.paypal, next);
      const halves = window.kind !== 'read' && isResultSetTooLarge(window) ? halvesOf(next) : undefined;
      if (window.kind === 'read') this.note(window);
      else if (halves) windows.unshift(...halves);
    }
    return gapsIn(span, this.seen).length === 0;
  }
}
