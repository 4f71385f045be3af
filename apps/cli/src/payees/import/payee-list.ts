import type { PayeeDetails } from '#contracts';
import type { Line, Table } from '#statements';
import { UsageError } from '../../failure.js';
import {
  FIELDS,
  headerScore,
  mayRepeatHeader,
  readHeader,
  type Choices,
  type Field,
  type Header,
} from './columns.js';
import { readRow, swallowedRowsIn, type RowOmission } from './rows.js';

/** The heading that was read for each field, or null. */
export type ColumnsRead = Readonly<Record<Field, string | null>> & { readonly place: string };

export interface LeftOut {
  readonly reason: RowOmission | 'hidden_sheet' | 'no_header';
  readonly place: string;
  readonly text?: string;
}

export interface NearHeader {
  readonly place: string;
  readonly cells: readonly string[];
  readonly score: number;
}

const MAX_PAYEES = 200_000;
const TITLE_ROWS = 10;

/** An error is printed line by line, so a name must not bring lines of its own. */
const nameOf = (table: Table): string | undefined => table.name?.replace(/\s/g, ' ');
const holdsAddress = ({ cells }: Line): boolean => cells.some((cell) => /[^\s@]@[^\s@]/.test(cell));

/** Collects the payees of a file's tables, and all that a person must be told about them. */
export class PayeeList {
  readonly payees = new Map<string, { details: PayeeDetails; place: string }>();
  readonly problems: string[] = [];
  readonly columns: ColumnsRead[] = [];
  readonly leftOut: LeftOut[] = [];
  /** Of the rows that were no header, the one most like one. */
  nearHeader: NearHeader | undefined;

  constructor(
    private readonly groups: readonly string[],
    private readonly choices: Choices,
  ) {}

  async read(table: Table): Promise<void> {
    const place = nameOf(table) ?? 'the file';
    if (table.hidden) this.leftOut.push({ reason: 'hidden_sheet', place });
    else if (!(await this.readLines(table))) this.leftOut.push({ reason: 'no_header', place });
  }

  /** False for a table that has rows and no header, such as a sheet of notes. */
  private async readLines(table: Table): Promise<boolean> {
    let header: Header | undefined;
    let titles = 0;
    for await (const lines of table.lines()) {
      for (const line of lines.filter(({ cells }) => cells.some((cell) => cell.trim() !== ''))) {
        const place = `${table.name ? `${nameOf(table)}, ` : ''}line ${line.number}`;
        const mayBeHeader = !holdsAddress(line) && (!header || mayRepeatHeader(line.cells, header));
        const found = mayBeHeader ? readHeader(line.cells, this.choices, place) : undefined;
        header = found ?? header;
        const swallowed = header && swallowedRowsIn(line, header);
        if (swallowed) this.problems.push(`${place}: ${swallowed}`);
        else if (found) this.noteColumns(found, place);
        else if (header) this.take(line, header, place);
        else if (++titles > TITLE_ROWS) return false;
        else if (mayBeHeader) this.noteNearHeader(line.cells, place);
      }
    }
    return header !== undefined || titles === 0;
  }

  private noteColumns({ headings, columns }: Header, place: string): void {
    const read = Object.fromEntries(FIELDS.map((field) => [field, headings[columns[field] ?? -1] ?? null]));
    const last = this.columns.at(-1);
    const isRepeated = last?.place.replace(/\d+$/, '') === place.replace(/\d+$/, '');
    if (!isRepeated || FIELDS.some((field) => last[field] !== read[field]))
      this.columns.push({ place, ...(read as Record<Field, string | null>) });
  }

  private noteNearHeader(cells: readonly string[], place: string): void {
    const score = headerScore(cells, this.choices);
    if (score > (this.nearHeader?.score ?? 0)) this.nearHeader = { place, cells, score };
  }

  private take(line: Line, header: Header, place: string): void {
    const row = readRow(line, header, this.groups);
    if (row.kind === 'bad') this.problems.push(`${place}: ${row.problem}`);
    else if (row.kind === 'left_out') this.leftOut.push({ reason: row.reason, place, text: row.text });
    else this.add(row.details, header, place);
    if (this.payees.size + this.problems.length + this.leftOut.length > MAX_PAYEES)
      throw new UsageError(`A file may hold ${MAX_PAYEES} payees. Split it.`);
  }

  private add(details: PayeeDetails, { columns }: Header, place: string): void {
    const earlier = this.payees.get(details.id);
    if (!earlier) this.payees.set(details.id, { details, place });
    else if (JSON.stringify(earlier.details) !== JSON.stringify(details))
      this.problems.push(
        columns.id === undefined
          ? `${place}: its name gives the id ${JSON.stringify(details.id)}, as does that on ${earlier.place}, with other details. Rename one, or add a column of ids.`
          : `${place}: its id is also on ${earlier.place}, with other details.`,
      );
  }
}
