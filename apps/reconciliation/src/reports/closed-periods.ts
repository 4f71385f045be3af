import type { PeriodClose } from '#contracts';
import { readValues, type Sql } from '#eventing';
import { gapsIn, merged, overlapOf, spanOf, type Span } from '../spans.js';

/** A close as it was recorded. */
export type StoredClose = Omit<
  PeriodClose,
  'replacedBy' | 'stands' | 'verdictNow' | 'adjustments' | 'gapBefore'
>;

function gapsBetween(spans: readonly Span[]): Span[] {
  const parts = merged(spans);
  return gapsIn({ from: parts[0]?.from ?? 0, to: parts.at(-1)?.to ?? 0 }, parts);
}

/** Every close, and the time that lies between them. */
export class ClosedPeriods {
  private readonly gaps: readonly Span[];

  /** Earliest period first, and a close before the one that replaces it. */
  constructor(readonly all: readonly StoredClose[]) {
    this.gaps = gapsBetween(all.map(spanOf));
  }

  overlapping(period: Span): StoredClose[] {
    return this.all.filter((close) => overlapOf(spanOf(close), period));
  }

  successorOf({ id }: StoredClose): StoredClose | undefined {
    return this.all.find(({ replaces }) => replaces === id);
  }

  gapBefore({ from }: Pick<StoredClose, 'from'>): Span | undefined {
    return this.gaps.find(({ to }) => to === Date.parse(from));
  }

  /** What lies between closes within the period, and what closing it would leave on either side. */
  gapsAround(period: Span): Span[] {
    const beside = gapsBetween([...this.all.map(spanOf), period]).filter(
      ({ from, to }) => to === period.from || from === period.to,
    );
    return [...beside, ...this.gaps.flatMap((gap) => overlapOf(gap, period) ?? [])].sort(
      (a, b) => a.from - b.from,
    );
  }
}

export async function readClosedPeriods(sql: Sql): Promise<ClosedPeriods> {
  const text = `SELECT view AS item FROM closes ORDER BY from_at, view ->> 'closedAt', id`;
  return new ClosedPeriods(await readValues<StoredClose>(sql, text, []));
}

export async function readClosedReport(sql: Sql, closeId: string): Promise<string | undefined> {
  return (await readValues(sql, 'SELECT report FROM closed_reports WHERE close_id = $1', [closeId]))[0];
}

export async function storeClosedReport(tx: Sql, closeId: string, text: string): Promise<void> {
  await tx.query('INSERT INTO closed_reports (close_id, report) VALUES ($1, $2)', [closeId, text]);
}
