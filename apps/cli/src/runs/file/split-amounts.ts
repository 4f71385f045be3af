import { keyOf, quotedCell, type Line } from '#statements';
import { isFigure, markShownBy, withoutSigns } from './amounts.js';
import { amountCellOf } from './item.js';
import type { PaymentTable } from './table.js';

/** An amount's cell and the next. */
interface Pair {
  readonly line: Line;
  readonly whole: string;
  readonly next: string;
  /** With the comma between them, they spell one amount. */
  readonly joins: boolean;
}

/** What the column after the amount is for. */
type Neighbour = 'text' | 'quantity' | 'reference';

const TEXT =
  /memo|note|notiz|comment|remark|bemerk|descri|beschreib|text|purpose|reason|subject|message|details|name|mail|(?<!to)date|datum|status/;
const QUANTITY =
  /hours|hrs|days|qty|quantity|(?<!ac)count$|units|lessons|sessions|rate|price|fee|tax|vat|amount|total|net$|gross|paid|balance|outstanding|owed|stunden|anzahl|menge|mwst|betrag/;
/** How far apart two bills of one series are numbered. */
const SERIES_STEPS = [-2, -1, 1, 2];

const bare = (cell: string): string => withoutSigns(cell).replace(/^[\s.]+|\s+$/g, '');
const shapeOf = (cell: string): string => cell.replace(/\d/g, '9');
const isWhole = (cell: string): boolean => /^\d+$/.test(cell);

function spellOneAmount(whole: string, next: string): boolean {
  if (!isFigure(whole) || !isFigure(next)) return false;
  const [before, after] = [bare(whole), bare(next)];
  return (
    (/^[1-9]\d{0,2}$/.test(before) && /^\d{3}(?:\.\d+)?$/.test(after)) ||
    (/^\d+(?:[.'’\s]\d{3})*$/.test(before) && /^\d\d?$/.test(after))
  );
}

/** As prices are, and the numbers of bills only by chance: 12,50, 1,234 or 12,500. */
const isLikeAPrice = ({ whole, next }: Pair): boolean =>
  /^(?:\d[05]|[49]9)$/.test(next) || /^(?:\d,\d{3}|\d\d,\d[05]0)$/.test(`${bare(whole)},${next}`);

function neighbourOf({ header: { columns, headings } }: PaymentTable, at: number): Neighbour {
  const field = [...columns].find(([, place]) => place === at)?.[0];
  if (field === 'invoice' || field === 'payee') return 'reference';
  if (field !== undefined && !field.startsWith('metadata.')) return 'text';
  const heading = keyOf(headings[at] ?? '');
  if (heading === '' || TEXT.test(heading)) return 'text';
  return QUANTITY.test(heading) ? 'quantity' : 'reference';
}

/** In one row, `ada,100,234` may be an amount and an invoice. The other rows show what that column holds. */
function judgeBy(pairs: readonly Pair[], neighbour: Neighbour, width: number): (pair: Pair) => boolean {
  const [joining, sound] = [pairs.filter(({ joins }) => joins), pairs.filter(({ joins }) => !joins)];
  const numbers = new Set(pairs.filter(({ next }) => isWhole(next)).map(({ next }) => Number(next)));
  const soundShapes = new Set(sound.map(({ next }) => shapeOf(next)));
  // For each length of number, how many more pairs are like prices than unlike them.
  const leadOfPrices = new Map<string, number>();
  for (const pair of joining) {
    const shape = shapeOf(pair.next);
    leadOfPrices.set(shape, (leadOfPrices.get(shape) ?? 0) + (isLikeAPrice(pair) ? 1 : -1));
  }
  const soundWidth = sound.reduce((widest, { line }) => Math.max(widest, line.cells.length), 0);
  const hasZeros = joining.some(({ next }) => /^00+(?:\.|$)/.test(next));
  const hasDecimals = sound.some(({ whole }) => markShownBy(whole) !== undefined);
  const hasWords = sound.some(({ next }) => next !== '' && !isFigure(next));
  const hasNumbers = sound.some(({ next }) => isWhole(next));
  return (pair) => {
    const { line, next } = pair;
    if (hasZeros || line.cells.length > Math.max(width, soundWidth)) return true;
    const isInSeries = isWhole(next) && SERIES_STEPS.some((step) => numbers.has(Number(next) + step));
    if (isInSeries && (neighbour !== 'text' || hasNumbers)) return false;
    if (sound.length > 0 && line.cells.length > soundWidth) return true;
    if (soundShapes.has(shapeOf(next))) return false;
    if (neighbour === 'quantity') return hasDecimals && next.includes('.');
    if (!isWhole(next) || hasDecimals || (!hasNumbers && (hasWords || neighbour === 'text'))) return true;
    const lead = leadOfPrices.get(shapeOf(next)) ?? 0;
    return isLikeAPrice(pair) && (lead > 0 || (lead === 0 && /^500?$/.test(next)));
  };
}

/** Between commas, an unquoted 1,234.50 becomes two cells, of which the first is a valid amount. `lines` are the payments. */
export function splitAmountsIn(table: PaymentTable, lines: readonly Line[]): Map<Line, string> {
  const { header, head } = table;
  const { delimiter, cells: headerCells = [] } = head.at(-1) ?? {};
  if (delimiter !== ',') return new Map();
  const at = (header.columns.get('amount') ?? -1) + 1;
  const pairs = lines.map((line): Pair => {
    const [whole, next] = [amountCellOf(line, header).text, line.cells[at]?.trim() ?? ''];
    return { line, whole, next, joins: spellOneAmount(whole, next) };
  });
  const isSplit = judgeBy(pairs, neighbourOf(table, at), headerCells.length);
  return new Map(
    pairs
      .filter((pair) => pair.joins && isSplit(pair))
      .map(({ line, whole, next }) => [
        line,
        `${line.cells.length > headerCells.length ? 'it has more cells than the header, and ' : ''}${quotedCell(`${whole},${next}`)} could be one amount that its comma has cut in two. If it is, put it in quotes. If the amount is ${quotedCell(whole)}, write it with a point and two decimals.`,
      ]),
  );
}
