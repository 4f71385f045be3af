import { setTimeout as sleep } from 'node:timers/promises';
import { Inject, Injectable } from '@nestjs/common';
import { Database, Journal, Lease, type Transaction } from '#eventing';
import {
  isDataUnavailable,
  isResultSetTooLarge,
  PayPalClient,
  payPalConnectionOf,
  SEARCH_LIMITS,
  type Failure,
} from '#paypal-client';
import { Logger, SETTINGS, Shutdown, Workers } from '#service';
import { Matcher } from '../matching/matcher.js';
import { accountOf, isOtherAccount, type ReconciliationSettings } from '../settings.js';
import { gapsIn, iso, isoSpan, merged, SECOND_MS, wholeSecond, type Span } from '../spans.js';
import { mergeSearchRows } from '../store/book-rows.js';
import { readGoLive, searchedSpans } from '../store/progress.js';
import { enqueueUnconfirmed } from '../store/queue.js';
import { Turns } from '../turns.js';
import { beyondReach, halvesOf, spansToRead, windowsOf } from './search-plan.js';
import { checkBalances, readWindow, toBookRow, type BalanceCheck, type Window } from './window-reader.js';

export interface Reading {
  rows: number;
  readonly problems: string[];
}

const HOUR_MS = 3_600_000;

function explain(failure: Failure): string {
  if (isDataUnavailable(failure))
    return 'PayPal has no data for it yet, which does not mean that it is empty.';
  const isForbidden = failure.kind === 'refused' && failure.status === 403;
  return isForbidden ? `${failure.detail} Switch on Transaction Search for the app.` : failure.detail;
}

/** Reads Transaction Search. Each window is committed by itself, so after a crash only what is missing is read. */
@Injectable()
export class Searcher {
  private readonly paypal: PayPalClient;
  private readonly turns = new Turns();

  constructor(
    @Inject(SETTINGS) private readonly settings: ReconciliationSettings,
    private readonly database: Database,
    private readonly journal: Journal,
    private readonly matcher: Matcher,
    private readonly shutdown: Shutdown,
    logger: Logger,
    workers: Workers,
  ) {
    this.paypal = new PayPalClient(payPalConnectionOf(settings));
    shutdown.signal.addEventListener('abort', () => void this.paypal.close());
    const intervalMs = settings.searchIntervalSeconds * SECOND_MS;
    if (intervalMs === 0) return;
    const lease = new Lease('search', intervalMs);
    const firstAt = Date.now() + intervalMs / 2;
    workers.every('Reading Transaction Search', intervalMs, async () => {
      if (Date.now() < firstAt || !(await lease.acquire(database))) return;
      for (const problem of (await this.read()).problems) logger.warn({ problem }, 'Search left a gap');
    });
  }

  /** Reads `span`, or else whatever is due. Readings take turns; two replicas at once only repeat each other. */
  read(span?: Span): Promise<Reading> {
    return this.turns.take(() => this.readNow(span));
  }

  private async readNow(span: Span | undefined): Promise<Reading> {
    // PayPal counts in seconds. Waiting this one out lets the reading cover everything up to the request.
    const now = wholeSecond(Date.now()) + SECOND_MS;
    while (Date.now() < now) await sleep(now - Date.now());
    const windows = windowsOf(span ? [span] : await this.due(now), now);
    const reading: Reading = { rows: 0, problems: span ? beyondReach(span, now) : [] };
    for (let window = windows.shift(); window && !this.shutdown.signal.aborted; window = windows.shift()) {
      const failure = await this.take(window, reading);
      const halves = failure && isResultSetTooLarge(failure) ? halvesOf(window) : undefined;
      if (halves) windows.unshift(...halves);
      if (!failure || halves) continue;
      reading.problems.push(`${iso(window.from)} to ${iso(window.to)} was not read. ${explain(failure)}`);
      if (!isResultSetTooLarge(failure)) break;
    }
    return reading;
  }

  private async due(now: number): Promise<Span[]> {
    const { database, settings } = this;
    const hours = await database.query<{ hour: Date }>(
      `SELECT DISTINCT date_trunc('hour', at) AS hour FROM book_rows
       WHERE load_id = 0 AND state = 'pending' AND at > now() - interval '45 days'`,
    );
    const state = {
      searched: await searchedSpans(database),
      pending: hours.map(({ hour }) => ({ from: hour.getTime(), to: hour.getTime() + HOUR_MS })),
      goLive: await readGoLive(database, settings),
      overlapMs: settings.searchOverlapSeconds * SECOND_MS,
    };
    return spansToRead(state, now);
  }

  private async take(span: Span, reading: Reading, mayRepeat = true): Promise<Failure | undefined> {
    const window = await readWindow(this.paypal, span);
    if (window.kind !== 'read') return window;
    if (isOtherAccount(this.settings, window.accountId)) {
      const detail = `The credentials are those of ${window.accountId}, but OUTLAY_PAYPAL_ACCOUNT is ${accountOf(this.settings)}.`;
      return { kind: 'deferred', detail };
    }
    const rows = window.rows.map(toBookRow);
    for (let start = 0; start < rows.length; start += SEARCH_LIMITS.pageSize)
      await mergeSearchRows(this.database, rows.slice(start, start + SEARCH_LIMITS.pageSize));
    this.matcher.wake();
    if (window.span.to <= window.span.from) return undefined;
    const balances = await checkBalances(this.paypal, window);
    if (balances.kind === 'deferred') return balances;
    // A row can change between the two calls.
    if (balances.kind === 'differ' && mayRepeat) return this.take(span, reading, false);
    await this.database.transaction((tx) => this.commit(tx, window, balances.kind));
    reading.rows += rows.length;
    if (balances.kind === 'differ')
      reading.problems.push(
        `${iso(window.span.from)} to ${iso(window.span.to)} is not covered. ${balances.detail}`,
      );
    return undefined;
  }

  private async commit(tx: Transaction, window: Window, balances: BalanceCheck['kind']): Promise<void> {
    const { span, rows, pageHashes } = window;
    const data = { ...isoSpan(span), rows: rows.length, pageHashes, balances };
    await this.journal.record(tx, [{ type: 'outlay.search.read.v1', stream: 'search', data }]);
    const before = await searchedSpans(tx, 'FOR UPDATE');
    const after =
      balances === 'differ' ? before.flatMap((each) => gapsIn(each, [span])) : merged([...before, span]);
    await tx.query('UPDATE progress SET searched = $1', [JSON.stringify(after)]);
    if (balances !== 'differ') await failVanished(tx, window);
    await enqueueUnconfirmed(tx, span);
    tx.afterCommit(() => this.matcher.wake());
  }
}

/** Search lists only what affects the balance, so a pending row that is denied is simply gone. */
async function failVanished(tx: Transaction, { span, rows }: Window): Promise<void> {
  await tx.query(
    `WITH failed AS (
       UPDATE book_rows SET state = 'failed'
       WHERE load_id = 0 AND state = 'pending' AND at >= $1 AND at < $2 AND search_key <> ALL($3) RETURNING *
     )
     INSERT INTO queue (subject, at) SELECT transaction_id, at FROM failed`,
    [
      iso(span.from),
      iso(span.to),
      rows.filter(({ status }) => status === 'P').map((row) => toBookRow(row).searchKey),
    ],
  );
}
