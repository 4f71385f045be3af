import { rowTooLong, STATEMENT_LIMITS } from '../limits.js';
import { UnusableStatement } from '../statement.js';
import { percentStyle, plainNumber, type NumberStyle } from './number-styles.js';
import type { Line } from './table.js';
import { isSet, stepThrough, type Attributes, type XmlListener } from './xml.js';
import { damagedArchive, type Member } from './zip.js';

/** What the sheets of a workbook share. */
export interface Book {
  readonly texts: readonly string[];
  /** By the number of a cell's style. */
  readonly styles: readonly NumberStyle[];
}

const MAX_COLUMNS = 16_384;
/** Columns that keep their place. PayPal's widest file has about 90. */
const NEAR_COLUMNS = 128;
/** The places that rows may take up, with their gaps. */
const PLACES = { free: 1_000_000, perCell: 2 * NEAR_COLUMNS };

function columnOf(reference: string): number {
  let column = 0;
  for (let at = 0; reference.charCodeAt(at) >= 65; at++) column = column * 26 + reference.charCodeAt(at) - 64;
  return column - 1;
}

const scattered = (row: number): UnusableStatement =>
  new UnusableStatement(
    `Up to row ${row}, the cells lie scattered over more than the limit of ${PLACES.perCell} columns for each that is filled. Copy the table to a new sheet.`,
    true,
  );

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
  allCharacters = 0;
  private readonly content = new CellText();
  private number = 0;
  private cells: string[] = [];
  private numeric: number[] = [];
  private percentages: number[] = [];
  private hiddenCells: number[] = [];
  private hiddenColumns: Uint8Array | undefined;
  private characters = 0;
  private column = -1;
  private cell: Attributes = {};
  private isHidden = false;
  private readonly farPlaces = new Map<number, number>();
  private sparePlaces = PLACES.free;

  constructor(private readonly book: Book) {}

  open(element: string, attributes: Attributes): void {
    if (element === 'c') {
      this.cell = attributes;
      this.column = attributes.r ? columnOf(attributes.r) : this.column + 1;
    } else if (element === 'row') {
      this.number = /^[1-9]\d{0,6}$/.test(attributes.r ?? '') ? Number(attributes.r) : this.number + 1;
      [this.cells, this.characters, this.column] = [[], 0, -1];
      this.isHidden = isSet(attributes.hidden) || attributes.ht === '0';
    } else if (element === 'col') this.noteColumns(attributes);
    else this.content.mark(element, true);
  }

  private noteColumns({ min, max = min, hidden, width }: Attributes): void {
    if (isSet(hidden) || parseFloat(width ?? '') === 0)
      (this.hiddenColumns ??= new Uint8Array(MAX_COLUMNS)).fill(1, Number(min) - 1, Number(max));
  }

  text(text: string): void {
    this.content.add(text);
  }

  close(element: string): void {
    if (element === 'c') this.put(this.spell(this.content.take()));
    else if (element === 'row') this.endRow();
    else this.content.mark(element, false);
  }

  private put(text: string): void {
    if (text === '') return;
    if (this.column < 0 || this.column >= MAX_COLUMNS) throw damagedArchive();
    if ((this.characters += text.length) > STATEMENT_LIMITS.rowCharacters) throw rowTooLong(this.number);
    const place = this.placeOf(this.column);
    this.sparePlaces += PLACES.perCell - Math.max(0, place + 1 - this.cells.length);
    if (this.sparePlaces < 0) throw scattered(this.number);
    while (this.cells.length < place) this.cells.push('');
    this.cells[place] = text;
    if (this.hiddenColumns?.[this.column]) this.hiddenCells.push(place);
    if ((this.cell.t ?? 'n') !== 'n') return;
    this.numeric.push(place);
    if (this.book.styles[Number(this.cell.s ?? 0)] === percentStyle) this.percentages.push(place);
  }

  /** Far columns move up in the order in which they appear, so that a cell in the last one costs no more than another. */
  private placeOf(column: number): number {
    if (column < NEAR_COLUMNS) return column;
    const place = this.farPlaces.get(column) ?? NEAR_COLUMNS + this.farPlaces.size;
    this.farPlaces.set(column, place);
    return place;
  }

  private endRow(): void {
    this.allCharacters += this.characters;
    const { number, cells, numeric, percentages, hiddenCells, isHidden } = this;
    this.lines.push({
      number,
      cells,
      ...(isHidden && { hidden: true }),
      ...(numeric.length > 0 && { numeric }),
      ...(percentages.length > 0 && { percentages }),
      ...(hiddenCells.length > 0 && { hiddenCells }),
    });
    [this.cells, this.numeric, this.percentages, this.hiddenCells, this.characters] = [[], [], [], [], 0];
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
    return (this.book.styles[Number(style ?? 0)] ?? plainNumber)(value);
  }
}

/** A sheet's rows as text, with dates as ISO 8601 and numbers with a decimal point. */
export function sheetLines(
  part: Member,
  book: Book,
  count: (charactersSoFar: number) => void,
): AsyncGenerator<Line[]> {
  const listener = new SheetListener(book);
  return stepThrough(part, listener, () => {
    count(listener.allCharacters);
    return listener.lines.splice(0);
  });
}
