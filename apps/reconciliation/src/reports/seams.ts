import type { BalanceEnds } from '#statements';
import { gapsIn, iso, overlapOf, SECOND_MS, type Span } from '../spans.js';
import type { Covered } from '../store/progress.js';

interface BrokenSeam extends Span {
  readonly warning: string;
}

/** An end that shows no balance agrees with any. */
const agree = ({ closing }: BalanceEnds, { opening }: BalanceEnds): boolean =>
  closing.length === 0 || opening.length === 0 || closing.some((balance) => opening.includes(balance));

/** The stretches between files of one currency, in the order of their first rows, over which the balance changed. */
function brokenSeamsOf(files: readonly BalanceEnds[]): BrokenSeam[] {
  const seams: BrokenSeam[] = [];
  // A period can be imported twice, as when a whole file follows one that was cut.
  let latest: BalanceEnds[] = [];
  for (const file of files) {
    const { currency, firstMs, lastMs, opening } = file;
    const before = latest[0];
    if (before && before.lastMs < firstMs) {
      const next = files.filter((each) => each.firstMs === firstMs);
      if (!latest.some((earlier) => next.some((later) => agree(earlier, later))))
        seams.push({
          from: before.lastMs,
          to: firstMs + SECOND_MS,
          warning: `The ${currency} balance is ${before.closing[0]} after the row of ${iso(before.lastMs)}, but ${opening[0]} before the next, of ${iso(firstMs)}. Rows are missing in between, so the files do not cover that time. Download it again, without a filter.`,
        });
    }
    if (!before || lastMs > before.lastMs) latest = [file];
    else if (lastMs === before.lastMs) latest.push(file);
  }
  return seams;
}

/**
 * One download's closing balance must be the next one's opening balance, where they claim all the time in between. That
 * shows a cut top or tail, which neither file shows by itself. Which of them lacks the rows is not known.
 */
export function withoutBrokenSeams(coverage: readonly Covered[]): Covered[] {
  const downloads = coverage.filter(({ balances }) => balances);
  const ends = downloads.flatMap(({ balances }) => balances ?? []).sort((a, b) => a.firstMs - b.firstMs);
  const seams = [...new Set(ends.map(({ currency }) => currency))]
    .flatMap((currency) => brokenSeamsOf(ends.filter((each) => each.currency === currency)))
    .filter((seam) => gapsIn(seam, downloads).length === 0);
  return coverage.flatMap((source) => {
    const own = source.balances ? seams.filter((seam) => overlapOf(seam, source)) : [];
    if (own.length === 0) return source;
    const warnings = [...(source.warnings ?? []), ...own.map(({ warning }) => warning)];
    return gapsIn(source, own).map((part) => ({ ...source, ...part, warnings }));
  });
}
