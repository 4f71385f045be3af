import type { Line, Table } from '../files/table.js';
import { checkLines, STATEMENT_LIMITS } from '../limits.js';
import { UnusableStatement, type DateOrder, type ReadOptions } from '../statement.js';
import { decimalMarkIn, type DecimalMark } from '../values/amounts.js';
import { DAY_MS, readDay, splitStamp } from '../values/dates.js';
import { quoted, remembering } from '../words.js';
import { cellAt, type Columns } from './columns.js';
import { LayoutFinder, within } from './layout.js';

/** How a file writes dates and amounts. Its language does not say. */
export interface Spelling {
  readonly dateOrder: DateOrder;
  readonly decimalMark: DecimalMark | undefined;
}

const ROWS_TO_FIND_A_MARK = 1_000;

class Survey {
  lines = 0;
  private rows = 0;
  private undated = 0;
  private order: DateOrder | undefined;
  private mark: DecimalMark | undefined;
  private hasOpenDates = false;
  private ambiguous: string | undefined;
  private readonly fitsPeriod = { dmy: true, mdy: true };
  private readonly dayOf = remembering(readDay);
  /** The declared period, widened because a row's day is counted in its own zone. */
  private readonly fromMs: number;
  private readonly toMs: number;

  constructor({ dateOrder, period }: ReadOptions) {
    this.order = dateOrder;
    this.fromMs = Date.parse(period?.from ?? '') - 2 * DAY_MS;
    this.toMs = Date.parse(period?.to ?? '') + DAY_MS;
  }

  get isSettled(): boolean {
    // Reading will refuse the file, and say what is wrong with its rows.
    if (this.undated > STATEMENT_LIMITS.problems) return true;
    return this.order !== undefined && (this.mark !== undefined || this.rows >= ROWS_TO_FIND_A_MARK);
  }

  see({ number, cells }: Line, { date, gross, fee, net, balance }: Columns): void {
    this.rows++;
    for (const index of [gross, fee, net, balance]) this.mark ??= decimalMarkIn(cellAt(cells, index));
    const { day } = splitStamp(cellAt(cells, date));
    const { form, dmy, mdy } = this.dayOf(day.slice(0, 64));
    if ((dmy ?? mdy) === undefined) this.undated++;
    if (dmy === mdy) return;
    if (dmy === undefined || mdy === undefined) {
      this.order ??= dmy === undefined ? 'mdy' : 'dmy';
      return;
    }
    this.hasOpenDates ||= form === 'open';
    this.ambiguous ??= `${quoted(day)} on line ${number}`;
    this.fitsPeriod.dmy &&= dmy > this.fromMs && dmy < this.toMs;
    this.fitsPeriod.mdy &&= mdy > this.fromMs && mdy < this.toMs;
  }

  spelling(): Spelling {
    const { dmy, mdy } = this.fitsPeriod;
    // Dates with dots are day-first everywhere.
    const byPeriod = dmy === mdy ? undefined : dmy ? 'dmy' : 'mdy';
    const dateOrder = this.order ?? (this.hasOpenDates ? byPeriod : 'dmy');
    if (dateOrder) return { dateOrder, decimalMark: this.mark };
    throw new UnusableStatement(
      `Day and month are ambiguous: ${this.ambiguous} can be read both ways, and no other date settles it. Give dateOrder (dmy or mdy), or declare a period that only one reading fits.`,
    );
  }
}

async function surveyTable(table: Table, survey: Survey): Promise<void> {
  const finder = new LayoutFinder();
  for await (const lines of table.lines()) {
    for (const line of lines) {
      if (!finder.isRow(line)) continue;
      if (finder.layout?.kind !== 'download') return;
      survey.see(line, finder.layout.columns);
    }
    checkLines((survey.lines += lines.length));
    if (survey.isSettled) return;
  }
}

/** Reads ahead only until the spelling is sure, so that no row has to be held back. */
export async function spellingOf(tables: readonly Table[], options: ReadOptions): Promise<Spelling> {
  const survey = new Survey(options);
  for (const table of tables) if (!survey.isSettled) await within(table, () => surveyTable(table, survey));
  return survey.spelling();
}
