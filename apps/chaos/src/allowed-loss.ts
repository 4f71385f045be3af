import type { Evidence, Span } from './evidence.js';
import { groupBy } from './group-by.js';

/** Whether a failover may have lost what this request wrote: it ran while the replica was behind, and no topic got it. */
export function mayBeLost({ failovers }: Evidence, { fromMs, toMs }: Span, subject = ''): boolean {
  return failovers.some(
    (failover) => fromMs <= failover.toMs && failover.fromMs <= toMs && !failover.published.includes(subject),
  );
}

/**
 * The one loss allowed: decisions that a failover lost before they were published, and of which nothing is left. They count
 * as never made, so money that moved for one has no approval.
 */
export function lostDecisions(evidence: Evidence): Set<string> {
  const { answers, events, statuses } = evidence;
  const answersOf = groupBy(answers, ({ id }) => id);
  const chained = new Set(events.map(({ data }) => data.paymentId));
  const isLost = (id: string): boolean =>
    !chained.has(id) && !(id in statuses) && answersOf(id).every(({ span }) => mayBeLost(evidence, span, id));
  return new Set(answers.map(({ id }) => id).filter(isLost));
}
