import { rowTooLong, STATEMENT_LIMITS } from '../limits.js';
import type { Line } from './table.js';
import { stepThrough, type Attributes, type XmlListener } from './xml.js';
import { damagedArchive, type Member } from './zip.js';

/** What the sheets of a workbook share. */
export interface Book {
  readonly texts: readonly string[];
  /** By the number of a cell's style. */
  readonly isDateStyle: readonly boolean[];
  /** The day that is numbered 0. */
  readonly epochMs: number;
}

const MAX_COLUMNS = 16_384;
const DAY_SECONDS = 86_400;
const LAST_DAY = 2_958_465;

function columnOf(reference: string): number {
  let column = 0;
  for (let at = 0; reference.charCodeAt(at) >= 65; at++) column = column * 26 + reference.charCodeAt(at) - 64;
  return column - 1;
}

function spellDate(days: number, { epochMs }: Book): string {
  const iso = new Date(epochMs + Math.round(days * DAY_SECONDS) * 1_000).toISOString();
  if (days < 1) return iso.slice(11, 19);
  return Number.isInteger(days) ? iso.slice(0, 10) : iso.slice(0, 19);
}

/** A workbook stores 49.37 as 49.369999999999997. This gives back the digits that were typed; no sum is made here. */
function spellNumber(value: number): string {
  // Only 15 digits are kept, so a longer id is damaged, and must look it.
  if (Math.abs(value) >= 1e15) return value.toExponential().toUpperCase();
  const text = String(Number(Number(value.toPrecision(15)).toFixed(7)));
  // A number's point is never a thousands mark.
  return /\.\d{3}$/.test(text) ? `${text}0` : text;
}

/** Gathers the text of a cell or of a shared string, without the phonetic hints that Japanese Excel adds. */
export class CellText {
  private isInText = false;
  private isInHint = false;
  private gathered = '';

  mark(element: string, isOpen: boolean): void {
    if (element === 'rPh') this.isInHint = isOpen;
    else if (element === 't' || element === 'v') this.isInText = isOpen;
  }

  add(text: string): void {
    if (this.isInText && !this.isInHint && this.gathered.length <= STATEMENT_LIMITS.rowCharacters)
      this.gathered += text;
  }

  take(): string {
    const text = this.gathered;
    this.gathered = '';
    if (!text.includes('_x')) return text;
    return text.replace(/_x([\dA-F]{4})_/g, (_, code: string) => String.fromCharCode(parseInt(code, 16)));
  }
}

class SheetListener implements XmlListener {
  readonly lines: Line[] = [];
  private readonly content = new CellText();
  private number = 0;
  private cells: string[] = [];
  private characters = 0;
  private column = -1;
  private cell: Attributes = {};

  constructor(private readonly book: Book) {}

  open(element: string, attributes: Attributes): void {
    if (element === 'c') {
      this.cell = attributes;
      this.column = attributes.r ? columnOf(attributes.r) : this.column + 1;
    } else if (element === 'row') {
      this.number = Number(attributes.r) || this.number + 1;
      [this.cells, this.characters, this.column] = [[], 0, -1];
    } else this.content.mark(element, true);
  }

  text(text: string): void {
    this.content.add(text);
  }

  close(element: string): void {
    if (element === 'c') this.put(this.spell(this.content.take()));
    else if (element === 'row') this.lines.push({ number: this.number, cells: this.cells });
    else this.content.mark(element, false);
  }

  private put(text: string): void {
    if (text === '') return;
    if (this.column < 0 || this.column >= MAX_COLUMNS) throw damagedArchive();
    if ((this.characters += text.length) > STATEMENT_LIMITS.rowCharacters) throw rowTooLong(this.number);
    while (this.cells.length < this.column) this.cells.push('');
    this.cells[this.column] = text;
  }

  private spell(stored: string): string {
    const { t: type = 'n', s: style } = this.cell;
    if (stored === '') return stored;
    if (type === 's') {
      const text = this.book.texts[Number(stored)];
      if (text === undefined) throw damagedArchive();
      return text;
    }
    if (type === 'd') return stored.replace(/(T00:00:00)?(\.\d+)?Z?$/, '');
    const value = Number(stored);
    if (type !== 'n' || !Number.isFinite(value)) return stored;
    const isDate = this.book.isDateStyle[Number(style ?? 0)] && value >= 0 && value <= LAST_DAY;
    return isDate ? spellDate(value, this.book) : spellNumber(value);
  }
}

/** A sheet's rows as text, with dates as ISO 8601 and numbers with a decimal point. */
export async function* sheetLines(part: Member, book: Book): AsyncGenerator<Line[]> {
  const listener = new SheetListener(book);
  const steps = stepThrough(part, listener);
  try {
    while (!(await steps.next()).done) yield listener.lines.splice(0);
  } finally {
    await steps.return(undefined);
  }
}
