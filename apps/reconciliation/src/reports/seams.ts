import { centsRoundedUp, type Cents } from '#money';
import type { BalanceEnds } from '#statements';
import { gapsIn, iso, overlapOf, SECOND_MS, type Span } from '../spans.js';
import type { Covered } from '../store/progress.js';

/** From one download's last row to the next one's first. A period can be imported twice, as when a whole file follows one that was cut. */
interface Seam extends Span {
  readonly earlier: readonly [BalanceEnds, ...BalanceEnds[]];
  readonly later: readonly [BalanceEnds, ...BalanceEnds[]];
}

/** An end that shows no balance agrees with any. */
const agree = ({ closing }: BalanceEnds, { opening }: BalanceEnds): boolean =>
  closing.length === 0 || opening.length === 0 || closing.some((balance) => opening.includes(balance));

const isBroken = ({ earlier, later }: Seam): boolean =>
  !earlier.some((before) => later.some((after) => agree(before, after)));

const warningOf = ({ earlier: [before], later: [after] }: Seam): string =>
  `The ${after.currency} balance is ${before.closing[0]} after the row of ${iso(before.lastMs)}, but ${after.opening[0]} before the next, of ${iso(after.firstMs)}. Rows are missing in between, so the files do not cover that time. Download it again, without a filter.`;

/** `files` are of one currency, in the order of their first rows. */
function seamsBetween(files: readonly BalanceEnds[]): Seam[] {
  const seams: Seam[] = [];
  let earlier: Seam['earlier'] | undefined;
  for (const file of files) {
    const { firstMs, lastMs } = file;
    const from = earlier?.[0].lastMs ?? -Infinity;
    if (earlier && from < firstMs) {
      const others = files.filter((each) => each !== file && each.firstMs === firstMs);
      seams.push({ from, to: firstMs + SECOND_MS, earlier, later: [file, ...others] });
    }
    if (!earlier || lastMs > from) earlier = [file];
    else if (lastMs === from) earlier = [...earlier, file];
  }
  return seams;
}

/** Only those over which downloads claim all the time. */
function seamsIn(coverage: readonly Covered[]): Seam[] {
  const downloads = coverage.filter(({ balances }) => balances);
  const ends = downloads.flatMap(({ balances }) => balances ?? []).sort((a, b) => a.firstMs - b.firstMs);
  return [...new Set(ends.map(({ currency }) => currency))]
    .flatMap((currency) => seamsBetween(ends.filter((each) => each.currency === currency)))
    .filter((seam) => gapsIn(seam, downloads).length === 0);
}

/** Where a pending row completed between two downloads, and neither lists that: what the later one's balance opens with more. */
export function unlistedChanges(
  coverage: readonly Covered[],
): { at: number; currency: string; cents: Cents }[] {
  return seamsIn(coverage).flatMap((seam) => {
    const asShown = (ends: BalanceEnds): BalanceEnds => ({ ...ends, closing: ends.shown ?? [] });
    if (seam.earlier.some((before) => seam.later.some((after) => agree(asShown(before), after)))) return [];
    const [{ closing, shown: [before = '0'] = [] }] = seam.earlier;
    const [{ opening, firstMs: at, currency }] = seam.later;
    const after = opening.find((balance) => closing.includes(balance));
    return after === undefined ? [] : { at, currency, cents: centsRoundedUp(after) - centsRoundedUp(before) };
  });
}

/**
 * One download's closing balance must be the next one's opening balance, where they claim all the time in between. That
 * shows a cut top or tail, which neither file shows by itself. Which of them lacks the rows is not known.
 */
export function withoutBrokenSeams(coverage: readonly Covered[]): Covered[] {
  const seams = seamsIn(coverage).filter(isBroken);
  return coverage.flatMap((source) => {
    const own = source.balances ? seams.filter((seam) => overlapOf(seam, source)) : [];
    if (own.length === 0) return source;
    const warnings = [...(source.warnings ?? []), ...own.map(warningOf)];
    return gapsIn(source, own).map((part) => ({ ...source, ...part, warnings }));
  });
}
