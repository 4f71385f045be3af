import type { Line } from '../files/table.js';
import { UnusableStatement } from '../statement.js';
import { quoted } from '../words.js';
import { columnNamed, isFilled, LANGUAGES, type Column, type Columns } from './columns.js';

export const WHERE_TO_DOWNLOAD =
  'In PayPal, get an Activity download (Reports, Activity download) or a monthly statement, as CSV.';

const REQUIRED: readonly (readonly [Column, string])[] = [
  ['id', 'transaction id'],
  ['date', 'date'],
  ['type', 'type'],
  ['currency', 'currency'],
  ['gross', 'gross amount'],
];

/** Languages share words such as Datum, Status and Netto, but seldom these. */
const TELLING: readonly Column[] = ['time', 'zone', 'name', 'fee', 'id'];
const HEADINGS_SHOWN = 20;

/** The filled cells of a line above the header, where the delimiter may not be known. */
export const piecesOf = (cells: readonly string[]): string[] =>
  cells
    .filter(isFilled)
    .flatMap((cell) => cell.replaceAll('"', '').split(/[;\t|]/))
    .filter(isFilled)
    .map((piece) => piece.trim());

/** Many cells, of which hardly any holds a digit. */
export const looksLikeHeader = (pieces: readonly string[]): boolean =>
  pieces.length >= 5 && pieces.filter((piece) => /\d/.test(piece)).length <= pieces.length / 5;

function listed(headings: readonly string[]): string {
  const rest = headings.length - HEADINGS_SHOWN;
  return headings.slice(0, HEADINGS_SHOWN).map(quoted).join(', ') + (rest > 0 ? ` and ${rest} more` : '');
}

function unknownLanguage(line: number, headings: readonly string[]): UnusableStatement {
  return new UnusableStatement(
    `The headings on line ${line} are in an unknown language, or are not PayPal's: ${listed(headings)}. Outlay reads ${LANGUAGES}. Set the PayPal account's language to one of those, and download the file again. ${WHERE_TO_DOWNLOAD}`,
  );
}

/** Throws unless the header has every column that is needed. One is called missing only where the language is sure. */
export function checkHeader({ number, cells }: Line, columns: Columns): void {
  const missing = REQUIRED.filter(([column]) => columns[column] === undefined).map(([, name]) => name);
  if (missing.length === 0) return;
  const headings = cells.filter(isFilled).map((cell) => cell.trim());
  const isKnownLanguage =
    headings.every((heading) => columnNamed(heading) !== undefined) ||
    (missing.length <= 2 && TELLING.filter((column) => columns[column] !== undefined).length >= 2);
  if (!isKnownLanguage) throw unknownLanguage(number, headings);
  const subject = `The ${new Intl.ListFormat('en').format(missing)} column${missing.length > 1 ? 's are' : ' is'}`;
  throw new UnusableStatement(
    `${subject} missing from the header on line ${number}. PayPal's Activity download (Reports, Activity download) has ${missing.length > 1 ? 'them' : 'it'}. The headings found are ${listed(headings)}.`,
  );
}

/** `line` is the one most like a header, or else the first. */
export function unknownHeader(line: Line | undefined): UnusableStatement {
  if (!line)
    return new UnusableStatement(`The file is empty: it has not even a header. ${WHERE_TO_DOWNLOAD}`);
  const pieces = piecesOf(line.cells);
  if (looksLikeHeader(pieces)) return unknownLanguage(line.number, pieces);
  return new UnusableStatement(
    `No PayPal header was found in a language that Outlay reads (${LANGUAGES}); line ${line.number} begins ${quoted(line.cells.filter(isFilled).join(', '))}. ${WHERE_TO_DOWNLOAD}`,
  );
}
