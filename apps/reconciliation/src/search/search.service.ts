import { setTimeout as sleep } from 'node:timers/promises';
import { Inject, Injectable } from '@nestjs/common';
import pLimit from 'p-limit';
import type { PayPalBalance } from '#contracts';
import { Database, EventStore, readValues, type Transaction } from '#eventing';
import { PayPalClient, payPalConnectionOf, readWindowBalances, SEARCH_LIMITS } from '#paypal-client';
import { Logger, SETTINGS, Shutdown } from '#service';
import { canonicalJson, sha256Hex } from '#signing';
import type { BalanceWindow } from '#statements';
import { MatchingWorker } from '../matching/matching.worker.js';
import { accountOf, isOtherAccount, type ReconciliationSettings } from '../settings.js';
import { iso, isoSpan, merged, SECOND_MS, wholeSecond, type Span } from '../spans.js';
import { mergeSearchRows, type BookRow } from '../store/book-rows.js';
import { readGoLive, searchedSpans } from '../store/progress.js';
import { enqueueUnconfirmed } from '../store/queue.js';
import { SearchPass, type CheckedWindow, type PassResult, type SearchStore } from './search-pass.js';
import { beyondReach, searchedAfter, spansToRead, windowsOf } from './search-plan.js';

const HOUR_MS = 3_600_000;
const BALANCES_WAIT_MS = 10_000;

/** Reads Transaction Search. Each window is committed by itself, so after a crash only what is missing is read. */
@Injectable()
export class SearchService implements SearchStore {
  private readonly paypal: PayPalClient;
  private readonly oneAtATime = pLimit(1);
  private readonly troubled = new Set<number>();

  constructor(
    @Inject(SETTINGS) private readonly settings: ReconciliationSettings,
    private readonly database: Database,
    private readonly eventStore: EventStore,
    private readonly matching: MatchingWorker,
    private readonly shutdown: Shutdown,
    private readonly logger: Logger,
  ) {
    this.paypal = new PayPalClient(payPalConnectionOf(settings));
    shutdown.signal.addEventListener('abort', () => void this.paypal.close());
  }

  async fillGaps(): Promise<void> {
    for (const problem of (await this.readDue()).problems) this.logger.warn({ problem }, 'Search left a gap');
  }

  /** Reads whatever is due, and all of `also`. Readings take turns; two replicas at once only repeat each other. */
  readDue(also: readonly Span[] = []): Promise<PassResult> {
    return this.oneAtATime(() => this.readNow(undefined, also));
  }

  read(span: Span): Promise<PassResult> {
    return this.oneAtATime(() => this.readNow(span, []));
  }

  /** How PayPal's total balances changed over each span, as far as it tells in time. */
  async readBalances(spans: readonly Span[]): Promise<BalanceWindow[]> {
    const replies = await Promise.all(
      spans.map((span) =>
        Promise.race([
          readWindowBalances(this.paypal, span),
          sleep(BALANCES_WAIT_MS, undefined, { ref: false }),
        ]),
      ),
    );
    return replies.flatMap((reply) => (reply?.kind === 'read' ? reply : []));
  }

  /** What may be spent, as late as PayPal tells it. */
  async readAvailable(): Promise<PayPalBalance> {
    const reply = await Promise.race([
      this.paypal.readBalances(),
      sleep(BALANCES_WAIT_MS, undefined, { ref: false }),
    ]);
    if (reply?.kind !== 'ok')
      return { available: [], unknownBecause: reply?.detail ?? 'PayPal did not answer in time.' };
    const { accountId, available, asOf, refreshedAt } = reply.value;
    if (isOtherAccount(this.settings, accountId))
      return { available: [], unknownBecause: "Reconciliation's credentials are those of another account." };
    const times = [asOf, refreshedAt].flatMap((time) => (time === undefined ? [] : new Date(time).getTime()));
    return { available, asOf: times.length > 0 ? iso(Math.min(...times)) : undefined };
  }

  private async readNow(span: Span | undefined, also: readonly Span[]): Promise<PassResult> {
    // PayPal counts in seconds. Waiting this one out lets the reading cover everything up to the request.
    const now = wholeSecond(Date.now()) + SECOND_MS;
    while (Date.now() < now) await sleep(now - Date.now());
    const windows = windowsOf(span ? [span] : merged([...(await this.due(now)), ...also]), now);
    const { rows, problems } = await new SearchPass(this.paypal, this, {
      now,
      objectionTo: (accountId) =>
        isOtherAccount(this.settings, accountId)
          ? `The credentials are those of ${accountId}, but OUTLAY_PAYPAL_ACCOUNT is ${accountOf(this.settings)}.`
          : undefined,
      looksAhead: span !== undefined,
      troubled: this.troubled,
      signal: this.shutdown.signal,
    }).run(windows);
    return { rows, problems: [...(span ? beyondReach(span, now) : []), ...problems] };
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

  async saveRows(rows: readonly BookRow[]): Promise<void> {
    for (let start = 0; start < rows.length; start += SEARCH_LIMITS.pageSize)
      await mergeSearchRows(this.database, rows.slice(start, start + SEARCH_LIMITS.pageSize));
    this.matching.wake();
  }

  async pendingKeys({ from, to }: Span): Promise<string[]> {
    return readValues(
      this.database,
      `SELECT search_key AS key FROM book_rows WHERE load_id = 0 AND state = 'pending' AND at >= $1 AND at < $2`,
      [iso(from), iso(to)],
    );
  }

  commit({ window: { span, rows, pages }, balances, denied }: CheckedWindow): Promise<void> {
    const pageHashes = pages.map((page) => sha256Hex(canonicalJson(page)));
    const data = { ...isoSpan(span), rows: rows.length, pageHashes, balances };
    return this.database.transaction(async (tx) => {
      await this.eventStore.record(tx, [{ type: 'search.read', stream: 'search', data }]);
      const searched = searchedAfter(await searchedSpans(tx, 'FOR UPDATE'), span, balances !== 'differ');
      await tx.query('UPDATE progress SET searched = $1', [JSON.stringify(searched)]);
      if (denied.length > 0) await markDenied(tx, denied);
      await enqueueUnconfirmed(tx, span);
      tx.afterCommit(() => this.matching.wake());
    });
  }
}

async function markDenied(tx: Transaction, searchKeys: readonly string[]): Promise<void> {
  await tx.query(
    `WITH failed AS (
       UPDATE book_rows SET state = 'failed' WHERE search_key = ANY($1) AND state = 'pending' RETURNING *
     )
     INSERT INTO queue (subject, at) SELECT transaction_id, at FROM failed`,
    [searchKeys],
  );
}
