import { writeFileSync } from 'node:fs';
import { ACCOUNTABLE_KINDS } from '#contracts';
import { toCents } from '#money';
import { BalancesReply, SearchReply, type ReportReader } from '#paypal-client';
import { readStatement, UnusableStatement } from '#statements';
import { allocate } from '../matching/allocation.js';
import { signOfMisuse } from '../matching/debits.js';
import { judge } from '../matching/judge.js';
import type { PaymentRecord, SourcedObservation } from '../matching/records.js';
import { readPeriod } from '../periods.js';
import { withoutBrokenSeams } from '../reports/seams.js';
import { basisOf, verdictOf } from '../reports/verdict.js';
import { SearchPass, type SearchStore } from '../search/search-pass.js';
import { searchedAfter, spansToRead, windowsOf } from '../search/search-plan.js';
import { gapsIn, holds, isoSpan, overlapOf, type Span } from '../spans.js';
import { coverageOf } from '../statements/coverage.js';
import { toBookRow } from '../statements/file-loader.js';
import type { BookRow } from '../store/book-rows.js';
import { readDelivery } from '../webhooks/delivery.js';
import { decimal, type Decision } from './account.fixture.js';
import type { Answer, History } from './oracle.fixture.js';
import { webhookBody, type SearchView } from './search-view.fixture.js';
import type { Upload } from './statement-view.fixture.js';

// The product's own readers and rules, with their records in memory in place of the tables.

const HOUR_MS = 3_600_000;

function observed(source: SourcedObservation['source'], row): SourcedObservation {
  const relatedId = source === 'webhook' || row.kind === 'reversal' ? row.relatedId : null;
  return {
    ...row,
    source,
    at: Date.parse(row.at),
    paymentId: row.paymentId ?? null,
    relatedId: relatedId ?? null,
  };
}

function recordOf(decision: Decision): PaymentRecord {
  const {
    id,
    rail,
    account,
    cents,
    currency,
    at,
    outcome,
    paidAt = null,
    transferId = null,
    itemId = null,
  } = decision;
  const terms = { amount: decimal(cents, currency), currency, rail, account };
  const isResolved = decision.isByHand ?? false;
  return {
    id,
    decision: 'approved',
    decidedAt: at,
    ...terms,
    outcome,
    paidAt,
    transferId,
    itemId,
    isResolved,
    isEscalated: false,
  };
}

function readerOf(view: SearchView): ReportReader {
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

/** The candidates that are expected or accepted. */
function accountedFor({ account, accepted }: History, candidates, observations): Set<unknown> {
  const debits = candidates
    .filter(({ kind }) => ACCOUNTABLE_KINDS.includes(kind))
    .map((candidate) => {
      const [{ reference, variant }, cents] = [candidate, toCents(candidate.amount)];
      const records = observations
        .filter(({ transactionId }) => transactionId === reference)
        .map((seen) => ({ name: null, ...seen, isSameAmount: toCents(seen.amount) === -cents }));
      const isUnderOurId = account.decisions.some(({ transferId }) => transferId === reference);
      return { ...candidate, candidate, findingId: variant, cents, records, isUnderOurId };
    });
  const expectations = account.expected.map(({ cents, maxCount, ...terms }) => ({
    id: terms.counterparty,
    from: 0,
    to: Infinity,
    terms: { ...terms, maxPerPayment: decimal(cents, terms.currency), limits: [{ maxCount }] },
  }));
  const covered = allocate(expectations as never, debits);
  const isAccepted = (debit) => accepted.includes(debit.reference) && signOfMisuse(debit) === undefined;
  return new Set(
    debits.flatMap((debit) => (covered.has(debit.findingId) || isAccepted(debit) ? debit.candidate : [])),
  );
}

/** What Outlay answers for each of the history's periods. `path` is a file that it may write. */
export async function answersTo(history: History, path: string): Promise<Answer[]> {
  const { account, search, firstReadAt, syncsByName, uploads, webhooks, periods } = history;
  const records = new SearchRecords();
  for (const now of search ? [firstReadAt, account.now].filter(Boolean) : [])
    await records.sync(search, now, periods[2], syncsByName);
  const files = [];
  for (const upload of uploads) files.push(await importFile(upload, path, account.now));
  const covered = [
    ...records.searched.map((span) => ({ ...span, source: 'search' })),
    ...files.flatMap((file) => file.covered),
  ];
  const observations = [
    ...[...records.rows.values()].map((row) => observed('search', row)),
    ...files.flatMap(({ rows }) => rows.map((row) => observed('statement', row))),
    ...webhooks.map((event) => observed('webhook', readDelivery(webhookBody(event), '').sighting)),
  ];
  const { candidates, undecided } = judge({
    payments: account.decisions.map(recordOf),
    observations,
    inFlight: [],
    covered,
    now: account.now,
    stuckAfterMs: 24 * HOUR_MS,
  });
  const reviewed = candidates.filter(({ kind }) => account.reviewsWithdrawals || kind !== 'withdrawal');
  const accounted = accountedFor(history, reviewed, observations);
  const sound = withoutBrokenSeams(covered);
  return periods.map((period) => {
    const findings = reviewed.filter(({ at }) => holds(period, at));
    const open = findings.filter((finding) => !accounted.has(finding));
    const counts = {
      openFindings: open.length,
      accountedFor: findings.length - open.length,
      unaccounted: open.filter(({ kind }) => kind === 'out_of_register').length,
      outOfRegister: findings.filter(({ kind }) => kind === 'out_of_register').length,
    };
    const waiting = undecided.filter(({ at }) => holds(period, at)).length;
    const { verdict } = verdictOf({
      counts,
      gaps: gapsIn(period, sound),
      waiting,
      isBehind: false,
      gapsInLimits: [],
      outflows: [],
    } as never);
    return {
      verdict,
      basis: basisOf(
        sound.filter((source) => overlapOf(source, period)),
        sound,
      ),
    };
  });
}
