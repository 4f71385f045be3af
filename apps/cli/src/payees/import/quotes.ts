import type { Line } from '#statements';

/** A row's lines as they stand in the file, each parted as if its quotation marks were not there. */
function linesOf(cells: readonly string[], delimiter: string): string[][] {
  const lines: string[][] = [[]];
  for (const [at, cell] of cells.entries()) {
    const [first = '', ...others] = cell.split('\n');
    const line = lines.at(-1) ?? [];
    // What follows a note's last line is in its own column, however few cells that line seems to have.
    if (others.length === 0) line.push(line.length === at ? cell : '');
    else {
      const parted = (text: string): string[] => text.replaceAll('"', '').split(delimiter);
      line.push(...parted(first));
      lines.push(...others.map(parted));
    }
  }
  return lines;
}

/**
 * A quotation mark that opens a cell takes in all up to the next one, which can be rows further down. That may be valid CSV, so only
 * the text tells it from a note of several lines: more of its lines look like rows than the one row that was read.
 */
export function strayQuoteIn(
  { number, cells, delimiter }: Line,
  isRow: (cells: readonly string[]) => boolean,
): string | undefined {
  if (delimiter === undefined || !cells.some((cell) => cell.includes('\n'))) return undefined;
  const lines = linesOf(cells, delimiter);
  if (lines.filter(isRow).length <= (isRow(cells) ? 1 : 0)) return undefined;
  return `a quotation mark opens a cell that runs on to line ${number + lines.length - 1}, and takes in what looks like other rows. Remove the mark, or write it twice inside quotes, as in "5"" disk". If it is all one cell, put it on one line.`;
}
