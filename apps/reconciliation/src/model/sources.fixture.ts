import { writeFileSync } from 'node:fs';
import { BalancesReply, SearchReply, type ReportReader } from '#paypal-client';
import { readPeriod } from '#service';
import { readStatement, UnusableStatement } from '#statements';
import { SearchPass, type SearchStore } from '../search/search-pass.js';
import { searchedAfter, spansToRead, windowsOf } from '../search/search-plan.js';
import { holds, isoSpan, type Span } from '../spans.js';
import { coverageOf } from '../statements/coverage.js';
import { toBookRow } from '../statements/file-loader.js';
import type { BookRow } from '../store/book-rows.js';
import type { History } from './oracle.fixture.js';
import type { SearchView } from './search-view.fixture.js';
import type { Upload } from './statement-view.fixture.js';

// The product's own readers, with what they read kept in memory.

const HOUR_MS = 3_600_000;

export function readerOf(view: SearchView): ReportReader {
  return {
    async searchTransactions({ from, to, page }) {
      const reply = view.page(from.getTime(), to.getTime(), page);
      return reply ? { kind: 'ok', value: SearchReply.parse(reply) } : { kind: 'unknown', detail: '500' };
    },
    readBalances: async (asOf) => ({ kind: 'ok', value: BalancesReply.parse(view.balances(asOf.getTime())) }),
  };
}

class SearchRecords implements SearchStore {
  readonly rows = new Map<string, BookRow>();
  searched: Span[] = [];
  private readonly troubled = new Set<number>();

  async saveRows(rows: readonly BookRow[]) {
    for (const row of rows) this.rows.set(row.searchKey, row);
  }

  async pendingKeys(span: Span) {
    return this.pending.filter(({ at }) => holds(span, Date.parse(at))).map(({ searchKey }) => searchKey);
  }

  async commit({ window, balances, denied }) {
    this.searched = searchedAfter(this.searched, window.span, balances !== 'differ');
    for (const key of denied) this.rows.set(key, { ...this.rows.get(key), state: 'failed' });
  }

  async sync(view: SearchView, now: number, wanted: Span, byName: boolean) {
    view.now = now;
    const hours = this.pending.map(({ at }) => Math.floor(Date.parse(at) / HOUR_MS) * HOUR_MS);
    const pending = hours.map((from) => ({ from, to: from + HOUR_MS }));
    const due = spansToRead(
      { searched: this.searched, pending, goLive: wanted.from, overlapMs: 6 * HOUR_MS },
      now,
    );
    const options = { now, objectionTo: () => undefined, looksAhead: byName, troubled: this.troubled };
    await new SearchPass(readerOf(view), this, options).run(windowsOf(byName ? [wanted] : due, now));
  }

  private get pending() {
    return [...this.rows.values()].filter(({ state }) => state === 'pending');
  }
}

async function importFile({ text, declared }: Upload, path: string, now: number) {
  const { from, to } = readPeriod(declared, now);
  const { timeZone } = declared;
  const rows: BookRow[] = [];
  writeFileSync(path, text);
  try {
    const onRows = (batch) => void rows.push(...batch.map(toBookRow));
    const summary = await readStatement(path, { period: isoSpan({ from, to }), timeZone, onRows });
    const { coverage, warnings } = coverageOf(
      summary,
      { period: { from, to }, isComplete: true, dateOrder: undefined, timeZone },
      now,
    );
    const span = coverage && { from: Date.parse(coverage.from), to: Date.parse(coverage.to) };
    return {
      rows,
      summary,
      covered: span
        ? [
            {
              ...span,
              source: 'statement' as const,
              statesItsPeriod: summary.stated !== null,
              warnings,
              balances: summary.balances,
            },
          ]
        : [],
    };
  } catch (error) {
    if (error instanceof UnusableStatement) return { rows: [], covered: [] };
    throw error;
  }
}

export type Sources = Awaited<ReturnType<typeof readSources>>;

/** `path` is a file that it may write. */
export async function readSources(
  { account, search, firstReadAt, syncsByName, uploads, periods }: History,
  path: string,
) {
  const records = new SearchRecords();
  for (const now of search ? [firstReadAt, account.now].filter(Boolean) : [])
    await records.sync(search, now, periods[2], syncsByName);
  const files = [];
  for (const upload of uploads) files.push(await importFile(upload, path, account.now));
  const covered = [
    ...records.searched.map((span) => ({ ...span, source: 'search' })),
    ...files.flatMap((file) => file.covered),
  ];
  return { records, files, covered };
}
