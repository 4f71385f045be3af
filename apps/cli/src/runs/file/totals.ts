import { formatAmount, type Cents } from '#money';
import { quotedCell } from '#statements';
import type { Row } from './rows.js';

type Figure = Extract<Row, { kind: 'item' | 'total' }>;

/** Where a row stands among the payments. */
interface Position {
  /** How many payments it is the sum of: those of its section, all above it, or all in the file. Zero if it is no such sum. */
  readonly summed: number;
  readonly above: Cents;
  readonly isFirst: boolean;
  readonly isLast: boolean;
  /** No payment follows it without a total of its own. */
  readonly isClosed: boolean;
  /** Some payment has this amount. */
  readonly isEcho: boolean;
}

class Sum {
  cents: Cents = 0n;
  count = 0;

  add(cents: Cents): void {
    this.cents += cents;
    this.count++;
  }
}

const isFigure = (row: Row): row is Figure => row.kind === 'item' || row.kind === 'total';

const ambiguous = ({ party }: Figure, sum: string): Row => ({
  kind: 'bad',
  problem: `${quotedCell(party)} could be a payment or a total, and the rows above come to ${sum}. If it is a total, remove the row. If it is a payment, move it above the others, or send it in a run of its own.`,
});

function settleItem(row: Extract<Row, { kind: 'item' }>, position: Position, currency: string): Row {
  const { summed, above, isFirst, isLast } = position;
  const isInDoubt =
    (row.doubt === 'unless_first' && !isFirst) ||
    (row.doubt === 'if_last_sum' && isLast && summed > 0) ||
    (row.doubt === 'if_sum' && summed > 0) ||
    (row.doubt === 'if_last_or_sum' && (summed > 0 || (isLast && !isFirst)));
  return isInDoubt ? ambiguous(row, formatAmount(above, currency)) : row;
}

function settleTotal(row: Extract<Row, { kind: 'total' }>, position: Position, currency: string): Row {
  const { summed, isFirst, isClosed, isEcho } = position;
  const [stated, sum] = [formatAmount(row.cents, currency), formatAmount(position.above, currency)];
  // With no label, the sum of one row may as well be an equal payment that has lost its payee.
  if (row.label === undefined && (summed === 0 || isEcho))
    return {
      kind: 'bad',
      problem: `the amount ${stated} has no payee. Give it one, or remove the row. If it is a total, the rows above come to ${sum}.`,
    };
  if (summed === 0)
    return {
      kind: 'bad',
      problem: `it looks like a total of ${stated}, but the rows above come to ${sum}. Look for a missing or hidden row, and then correct this one or remove it.`,
    };
  const isPlaced = isClosed || (isFirst && summed > 1);
  const isInDoubt =
    (row.label === 'word' && !isPlaced) || (row.label === 'name' && !(isPlaced && summed > 1));
  return isInDoubt ? ambiguous(row, sum) : { kind: 'left_out', reason: 'total' };
}

/** A row is left out only if it is plainly a total, and agrees with its rows. One that may be a total is never paid. */
export function settleTotals(rows: readonly Row[], currency: string): Row[] {
  const figures = rows.filter(isFigure);
  const [whole, above] = [new Sum(), new Sum()];
  const amounts = new Set<Cents>();
  for (const { kind, cents } of figures)
    if (kind === 'item') {
      whole.add(cents);
      amounts.add(cents);
    }
  let [section, ofPayee, payee] = [new Sum(), new Sum(), ''];
  return rows.map((row) => {
    if (!isFigure(row)) return row;
    const { cents } = row;
    const isFirst = row === figures[0];
    const others = { cents: whole.cents - cents, count: whole.count - 1 };
    const sums =
      row.kind === 'total'
        ? [section, above, whole]
        : [section, above, ...(isFirst ? [others] : []), ...(row.party === payee ? [ofPayee] : [])];
    const position = {
      summed: Math.max(0, ...sums.filter((sum) => sum.cents === cents).map(({ count }) => count)),
      above: above.cents,
      isFirst,
      isLast: row === figures.at(-1),
      isClosed: figures.at(-1)?.kind === 'total',
      isEcho: amounts.has(cents),
    };
    const settled =
      row.kind === 'item' ? settleItem(row, position, currency) : settleTotal(row, position, currency);
    if (settled.kind !== 'item') section = new Sum();
    else {
      if (row.party !== payee) [ofPayee, payee] = [new Sum(), row.party];
      for (const sum of [section, above, ofPayee]) sum.add(cents);
    }
    return settled;
  });
}
