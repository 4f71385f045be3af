import { NOT_MONEY } from './markers.js';

const COUNT = String.raw`qty|quantity|quantité|qté|menge|anzahl|cantidad|quantità|quantidade|aantal|hours|hrs|stunden|units|weight`;
const MENTIONS_COUNT = new RegExp(`${COUNT}|%`, 'i');
const HEADS_COUNTS = new RegExp(`^(?:(?:${COUNT})\\.?(?: \\(\\w+\\))?|[\\p{L}. (]{0,16}%\\)?)$`, 'iu');
/** Each keeps what parts the cells, so that a row can be put together again. */
const DELIMITERS = [/(\|)/, /(\t[\t ]*)/, /(;)/, /( {2,})/, /(,)(?! )/];
/** The sums below a table do not keep to its columns. */
const SUM = /^[^\p{L}\d]*(?:(?:sub|grand )?-?total|balance|amount|summe|gesamt)/iu;
const FEWEST_COLUMNS = 3;

interface Table {
  readonly delimiter: RegExp;
  readonly length: number;
  readonly counts: readonly number[];
}

function tableHeadedBy(line: string): Table | undefined {
  if (/\d/.test(line) || !MENTIONS_COUNT.test(line)) return undefined;
  const delimiter = DELIMITERS.find((each) => each.test(line));
  if (!delimiter) return undefined;
  const parts = line.split(delimiter).map((part) => part.replace(/["\ue001\ue002]/g, '').trim());
  const counts = parts.flatMap((part, at) => (HEADS_COUNTS.test(part) ? [at] : []));
  const isTable = counts.length > 0 && parts.length >= 2 * FEWEST_COLUMNS - 1;
  return isTable ? { delimiter, length: parts.length, counts } : undefined;
}

/** A table ends at its sums, or at a row of other headings. */
const ends = (line: string, { delimiter }: Table): boolean =>
  SUM.test(line) ||
  (!/\d/.test(line) && line.split(delimiter).filter((part) => /\p{L}/u.test(part)).length >= FEWEST_COLUMNS);

function rowOf(line: string, { delimiter, length, counts }: Table): string {
  const parts = line.trim().split(delimiter);
  // A count stands beside a price, so a row's only number is none.
  if (parts.length !== length || parts.filter((part) => /\d/.test(part)).length < 2) return line;
  for (const at of counts)
    parts[at] = parts[at]?.replace(/^[ "\ue001]*(?=[\d.,]+[ "\ue002]*$)/, `$&${NOT_MONEY}`) ?? '';
  return parts.join('');
}

/** Marks the numbers under a heading such as "Qty" or "VAT %", in each row that has as many cells as the headings. */
export function withCountsMarked(text: string): string {
  if (!MENTIONS_COUNT.test(text)) return text;
  let table: Table | undefined;
  const marked = text.split('\n').map((line) => {
    table = tableHeadedBy(line.trim()) ?? (table && ends(line, table) ? undefined : table);
    return table ? rowOf(line, table) : line;
  });
  return marked.join('\n');
}
