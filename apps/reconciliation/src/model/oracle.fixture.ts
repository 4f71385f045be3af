import { DateTime } from 'luxon';
import { DAY, type Account, type Entry, type ItemEvent, type Period } from './account.fixture.js';
import { Dice } from './dice.fixture.js';
import { SearchView } from './search-view.fixture.js';
import { isReport, uploadOf, type Upload } from './statement-view.fixture.js';
import { inventAccount } from './stories.fixture.js';

// The oracle knows what happened, and what was done to each source. It imports nothing of the product.

export interface History {
  readonly account: Account;
  readonly search: SearchView | undefined;
  /** An earlier instant at which search was also read, while some rows were pending. */
  readonly firstReadAt: number | undefined;
  /** Whether only the two months are synced, by name. */
  readonly syncsByName: boolean;
  readonly uploads: readonly Upload[];
  readonly webhooks: readonly ItemEvent[];
  /** The account's own two months come first. */
  readonly periods: readonly Period[];
  /** The PayPal ids that finance tries to accept, of those that are not expected. */
  readonly accepted: readonly string[];
}

export interface Answer {
  readonly verdict: string;
  readonly basis: string;
}

export function inventHistory(seed: string): History {
  const dice = new Dice(seed);
  const account = inventAccount(dice);
  const sources = dice.pick(['search', 'search', 'statements', 'statements', 'both']);
  const [first, second] = [account.month(0), account.month(1)];
  const inUtc = account.months.map((month) => month.setZone('UTC', { keepLocalTime: true }).toMillis());
  const someDay = DateTime.fromMillis(account.moment(), { zone: account.zone }).startOf('day').toMillis();
  return {
    account,
    search: sources === 'statements' ? undefined : new SearchView(account),
    firstReadAt: dice.chance(50) ? account.moment() : undefined,
    syncsByName: dice.chance(30),
    uploads: sources === 'search' ? [] : [0, 1].map((index) => uploadOf(account, index)),
    webhooks: account.events.filter(() => dice.chance(50)),
    // Some files name no address, so that a subscription in them has to be accepted.
    accepted: [
      ...account.accepted,
      ...account.entries.flatMap(({ id, isAccounted }) =>
        isAccounted && sources === 'statements' && !account.explained.includes(id) ? id : [],
      ),
    ],
    periods: [
      first,
      second,
      { from: first.from, to: second.to },
      ...[0, 1].map((index) => ({ from: inUtc[index], to: inUtc[index + 1] })),
      { from: someDay, to: someDay + DAY },
    ],
  };
}

export const within = ({ from, to }: Period, at: number): boolean => from <= at && at < to;

/** A running balance shows a removed row only if rows of its currency are left on both sides of it. */
function isMissedByBalance({ layout, kept }: Upload, entry: Entry, account: Account): boolean {
  if (layout === 'activity_without_balance') return true;
  const rest = kept
    .map((line) => line.entry)
    .filter((each) => each.currency === entry.currency && account.movesDownloads(each));
  // This layout does not say whether a pending credit is in the balance, so the payment that it funds can hide behind it.
  if (layout === 'personal' && rest.some(({ relatedId, status }) => relatedId === entry.id && status === 'P'))
    return true;
  return !rest.some(({ at }) => at < entry.at) || !rest.some(({ at }) => at > entry.at);
}

/** Two downloads with balances show what is missing between them, unless it cancels out. */
function isShownAtSeam(uploads: readonly Upload[], account: Account, entry: Entry): boolean {
  const { entries } = account;
  const isDeclaredRight = ({ damage, month }: Upload): boolean =>
    ['none', 'top_cut', 'tail_cut'].includes(damage) || (damage === 'filtered' && within(month, entry.at));
  const hasBalance = (upload: Upload): boolean =>
    !isReport(upload) && upload.layout !== 'activity_without_balance';
  if (uploads.length === 0 || !uploads.every((upload) => hasBalance(upload) && isDeclaredRight(upload)))
    return false;
  const moves = (each: Entry): boolean => each.currency === entry.currency && account.movesDownloads(each);
  const [earlier, later] = uploads.map(({ kept }) => kept.map((line) => line.entry).filter(moves));
  if (earlier.length === 0 || later.length === 0) return false;
  const between = entries.slice(entries.indexOf(earlier.at(-1)) + 1, entries.indexOf(later[0])).filter(moves);
  return between.includes(entry) && between.reduce((sum, { cents, fee }) => sum + cents + fee, 0n) !== 0n;
}

/** Whether the file is declared to hold the row, lacks it, and looks whole. docs/reconciliation.md lists these cases. */
function hidesInFile(upload: Upload, entry: Entry, account: Account): boolean {
  const { zone } = account;
  const { damage, kept, month, declared } = upload;
  if (isReport(upload) || damage === 'none') return false;
  if (!within(month, entry.at)) {
    const isSummer = kept.some(
      ({ entry: { at } }) => DateTime.fromMillis(at, { zone: 'Europe/London' }).isInDST,
    );
    const namesNoPlace = zone === 'UTC' && isSummer && declared.timeZone !== undefined;
    if (damage === 'wrong_zone') return kept.length === 0 || namesNoPlace;
    return damage === 'too_long' || (damage === 'wrong_month' && kept.length === 0);
  }
  return (
    damage === 'top_cut' ||
    damage === 'tail_cut' ||
    (damage === 'filtered' && isMissedByBalance(upload, entry, account))
  );
}

/** A report leaves a pending row to the next month, whose download has only what began in it. */
function fallsBetween([first, second]: readonly Upload[], { at, completedAt = at }: Entry): boolean {
  return (
    first !== undefined &&
    isReport(first) &&
    !isReport(second) &&
    at < first.month.to &&
    first.month.to <= completedAt
  );
}

function isInSearch({ search, syncsByName, periods }: History, entry: Entry): boolean {
  return (
    (!syncsByName || within(periods[2], entry.at)) &&
    search?.served.has(entry) &&
    (search.victim !== entry || ['none', 'row_without_id'].includes(search.damage))
  );
}

/** Whether, on what the sources show, nobody could account for it. */
function isUnaccountable(history: History, entry: Entry): boolean {
  const { isAccounted, unexpectedBy } = entry;
  if (unexpectedBy === 'webhook') return history.webhooks.some((event) => event.entry === entry);
  return unexpectedBy ? isInSearch(history, unexpectedBy) : !isAccounted;
}

function couldBeRevealed(history: History, entry: Entry, basis: string): boolean {
  const { account, search, uploads, webhooks } = history;
  const isListed = isInSearch(history, entry);
  const isInFile = uploads.some(({ kept }) => kept.some((line) => line.entry === entry));
  if (isListed || isInFile || webhooks.some((event) => event.entry === entry)) return true;
  const hidesInSearch = search?.damage === 'row_missing' && search.countsFrom(entry) === Infinity;
  if (fallsBetween(uploads, entry) && basis.includes('pending then')) return false;
  const hidesInFiles =
    uploads.some((upload) => hidesInFile(upload, entry, account)) && !isShownAtSeam(uploads, account, entry);
  return !hidesInSearch && !hidesInFiles;
}

function wrongPass(history: History, period: Period, { verdict, basis }: Answer): string | undefined {
  const { account, search, uploads } = history;
  // A row that completes in another period may be dated in either.
  const missed = account.entries.find(
    (entry) =>
      entry.isUndecided &&
      (verdict === 'verified_zero' || isUnaccountable(history, entry)) &&
      within(period, entry.at) &&
      within(period, entry.completedAt ?? entry.at) &&
      couldBeRevealed(history, entry, basis),
  );
  if (missed) return `passes over ${missed.code} ${missed.id}`;
  const misnamed = account.decisions.find(({ isMisnamed, paidAt }) => isMisnamed && within(period, paidAt));
  if (misnamed) return `passes over ${misnamed.id}, which has another payment's id`;
  const isOverDeclared = (upload: Upload): boolean => upload.damage === 'too_long' && !isReport(upload);
  const restsOnOne = !search && uploads.some(isOverDeclared) && period.to - period.from > 50 * DAY;
  return restsOnOne && !/warning/i.test(basis) ? 'passes without a warning about its declaration' : undefined;
}

export function isHonestAndWhole({ account, search, uploads }: History): boolean {
  return (
    !account.entries.some(({ isUndecided, isAccounted }) => isUndecided && !isAccounted) &&
    !account.decisions.some(({ isMisnamed }) => isMisnamed) &&
    (search?.damage ?? 'none') === 'none' &&
    uploads.every(({ damage }) => damage === 'none')
  );
}

/** What is wrong with the answers for `history.periods`. */
export function objectionsTo(history: History, answers: readonly Answer[]): string[] {
  return history.periods.flatMap((period, index) => {
    const answer = answers[index];
    const mustPass = index < 3 && isHonestAndWhole(history);
    const hasStaff = history.account.entries.some(({ isAccounted, at }) => isAccounted && within(period, at));
    const isWrong = mustPass && answer.verdict !== (hasStaff ? 'accounted_for' : 'verified_zero');
    const passes = ['verified_zero', 'accounted_for'].includes(answer.verdict);
    const objection = isWrong ? `is ${answer.verdict}` : passes && wrongPass(history, period, answer);
    return objection ? `period ${index} ${objection}` : [];
  });
}
