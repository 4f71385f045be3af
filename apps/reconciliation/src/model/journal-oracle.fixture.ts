import { decimal, type Entry, type Period } from './account.fixture.js';
import { within, type History } from './oracle.fixture.js';
import { isReport, type Upload } from './statement-view.fixture.js';

// What the journal of a covered period must add up to. It imports nothing of the product.

export interface JournalAnswer {
  readonly net: Record<string, string>;
  readonly result: 'agrees' | 'differs' | 'unchecked';
  /** What search covers. Files cover the rest. */
  readonly searched: readonly Period[];
}

function netOf(entries: readonly Entry[]): Record<string, string> {
  const sums = new Map<string, bigint>();
  for (const { currency, cents, fee } of entries)
    sums.set(currency, (sums.get(currency) ?? 0n) + cents + fee);
  const changes = [...sums].filter(([, cents]) => cents !== 0n).sort();
  return Object.fromEntries(changes.map(([currency, cents]) => [currency, decimal(cents, currency)]));
}

/** The balance then shows neither of the two, and this layout does not say otherwise. */
const fundsMissingRow = ({ layout, damage, kept }: Upload, { sort, status, relatedId }: Entry): boolean =>
  layout === 'personal' &&
  damage === 'filtered' &&
  sort === 'funding' &&
  status === 'P' &&
  relatedId !== undefined &&
  !kept.some(({ entry }) => entry.id === relatedId);

/** The change in the total balance: by search where it covers, and elsewhere as the files show it. */
function changeIn(
  { account, search, uploads }: History,
  period: Period,
  searched: readonly Period[],
): Record<string, string> {
  const isSearched = (at: number): boolean => searched.some((span) => within(span, at));
  const bySearch = account.entries.filter(
    (entry) => search && within(period, search.countsFrom(entry)) && isSearched(search.countsFrom(entry)),
  );
  const byFiles = uploads.flatMap((upload) =>
    upload.kept
      .map(({ entry }) => entry)
      .filter((entry) => !fundsMissingRow(upload, entry))
      .filter((entry) => {
        const at = isReport(upload) ? (entry.completedAt ?? entry.at) : entry.at;
        return (
          entry.sort !== 'hold' && account.movesDownloads(entry) && within(period, at) && !isSearched(at)
        );
      }),
  );
  return netOf([...bySearch, ...byFiles]);
}

/** Where nothing shows whether a pending sale is in the balance: in a TRR, or in a first row without a balance impact. */
function hidesPendingSale({ account, uploads }: History): boolean {
  const isPendingSale = ({ sort, status, cents }: Entry): boolean =>
    sort === 'payment' && status === 'P' && cents > 0n;
  return (
    account.countsPendingSales &&
    uploads.some(({ layout, kept }) =>
      kept.some(({ entry }) => {
        const first = kept.find((line) => line.entry.currency === entry.currency).entry;
        return (
          isPendingSale(entry) && (isReport({ layout }) || (layout === 'personal' && first.at === entry.at))
        );
      }),
    )
  );
}

/** One source lacks what another shows, or they date a row differently: a report by its completion, a download by its start. */
function sourcesDisagree({ search, uploads }: History): boolean {
  if (search) return search.damage !== 'none' && uploads.length > 0;
  if (uploads.some(({ damage }) => ['too_long', 'wrong_month', 'wrong_zone'].includes(damage))) return true;
  return uploads[0].kept.some(({ entry }) => uploads[1].kept.some((line) => line.entry === entry));
}

/**
 * Of a covered period. It may fail to add up only where two sources disagree, and must not be said to agree then; or where
 * no source can show whether a sale was in the balance. Anything else is an objection.
 */
export function judgeJournal(
  history: History,
  period: Period,
  { net, result, searched }: JournalAnswer,
): 'adds_up' | 'sources_disagree' | 'unknowable' | { objection: string } {
  const [added, change] = [net, changeIn(history, period, searched)].map((sums) => JSON.stringify(sums));
  const isSearched = searched.some(({ from, to }) => from <= period.from && period.to <= to);
  if (added === change && (isSearched ? result === 'agrees' : result !== 'differs')) return 'adds_up';
  if (sourcesDisagree(history) && result !== 'agrees') return 'sources_disagree';
  if (!isSearched && hidesPendingSale(history)) return 'unknowable';
  return { objection: `adds up to ${added} against ${change}, and is called ${result}` };
}
