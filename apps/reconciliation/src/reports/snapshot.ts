import type { Sql } from '#eventing';
import { windowOf } from '#spending';
import { gapsIn, merged, type Span } from '../spans.js';
import type { Covered } from '../store/progress.js';
import { countWaiting } from '../store/queue.js';
import { ReportQueries } from './report-queries.js';
import type { Evidence } from './verdict.js';

/** The earliest instant from which a debit would have used up a limit that one of the period falls under. */
async function limitsCountFrom(queries: ReportQueries): Promise<number> {
  return (await queries.firstUses())
    .flatMap(({ terms: { limits = [], timeZone, validFrom }, at }) =>
      limits.map((limit) => Math.max(windowOf(limit, timeZone, at).startMs, Date.parse(validFrom))),
    )
    .reduce((earliest, at) => Math.min(earliest, at), Infinity);
}

/** The records as they stand at one instant. */
export class Snapshot {
  readonly covered: readonly Span[];
  private readonly evidence = new Map<string, Evidence>();

  constructor(
    readonly sql: Sql,
    readonly sources: readonly Covered[],
    readonly goLive: number,
    /** Our own events from then on may not all have arrived. */
    private readonly behindFrom: number,
  ) {
    this.covered = merged(sources);
  }

  async evidenceFor(span: Span): Promise<Evidence> {
    const key = `${span.from} ${span.to}`;
    const evidence = this.evidence.get(key) ?? (await this.readEvidence(span));
    this.evidence.set(key, evidence);
    return evidence;
  }

  private async readEvidence(span: Span): Promise<Evidence> {
    const queries = new ReportQueries(this.sql, span);
    return {
      counts: await queries.counts(),
      gaps: gapsIn(span, this.covered),
      waiting: await countWaiting(this.sql, span),
      outflows: await queries.outflows(),
      isBehind: this.behindFrom < span.to,
      gapsInLimits: gapsIn({ from: await limitsCountFrom(queries), to: span.from }, this.covered),
    };
  }
}
