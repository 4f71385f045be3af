import type { JournalBalance, ReconciliationVerdict } from '#contracts';
import { centsRoundedUp } from '#money';
import type { Period } from '#service';
import type { BalanceWindow } from '#statements';
import type { Snapshot } from '../reports/snapshot.js';
import { verdictOf } from '../reports/verdict.js';
import { holds } from '../spans.js';
import { planJournal } from './balance-queries.js';
import { JournalQueries, type StoredMovement } from './journal-queries.js';

export interface JournalFacts {
  readonly verdict: ReconciliationVerdict;
  readonly gaps: number;
  readonly balance: JournalBalance;
  readonly unknownFees: number;
  /** Rows that only a statement shows, although search covers their time. One of the two is wrong. */
  readonly fileOnlyRows: number;
}

export interface OpenJournal {
  readonly period: Period;
  readonly verdict: ReconciliationVerdict;
  /** In batches, each in one currency with its fee. They can be read once. */
  readonly movements: AsyncIterable<readonly StoredMovement[]>;
  /** The most used first. */
  metadataKeys(limit: number): Promise<string[]>;
  /** Once `movements` have been read to their end. */
  facts(): JournalFacts;
}

/** A fee in another currency changes another balance, so it is a movement of its own. */
function byCurrency(movement: StoredMovement): StoredMovement[] {
  const { fee, currency, feeCurrency } = movement;
  if (fee === null || feeCurrency === null || feeCurrency === currency || centsRoundedUp(fee) === 0n)
    return [movement];
  return [
    { ...movement, fee: '0' },
    { ...movement, gross: '0', currency: feeCurrency, kind: 'fee', finding: null },
  ];
}

/** A period's movements, which are checked against PayPal's balances as they are read. */
export async function openJournal(
  snapshot: Snapshot,
  period: Period,
  windows: readonly BalanceWindow[],
): Promise<OpenJournal> {
  const evidence = await snapshot.evidenceFor(period);
  const { verdict } = verdictOf(evidence);
  const { check, dates } = await planJournal(snapshot.sql, period, snapshot.sources, windows);
  const queries = new JournalQueries(snapshot.sql, period, evidence.gaps, dates);
  const searched = snapshot.sources.filter(({ source }) => source === 'search');
  const isSearched = (at: number): boolean => searched.some((span) => holds(span, at));
  let [unknownFees, fileOnlyRows] = [0, 0];
  async function* checked(): AsyncGenerator<StoredMovement[]> {
    for await (const stored of queries.movements()) {
      const movements = stored.flatMap(byCurrency);
      for (const { at, currency, gross, fee } of movements)
        check.add(at, currency, centsRoundedUp(gross) + centsRoundedUp(fee ?? '0'));
      unknownFees += stored.filter(({ fee }) => fee === null).length;
      fileOnlyRows += stored.filter(({ isFileOnly, at }) => isFileOnly && isSearched(at)).length;
      yield movements;
    }
  }
  return {
    period,
    verdict,
    movements: checked(),
    metadataKeys: (limit) => queries.metadataKeys(limit),
    facts: () => ({ verdict, gaps: evidence.gaps.length, unknownFees, fileOnlyRows, balance: check.outcome }),
  };
}
