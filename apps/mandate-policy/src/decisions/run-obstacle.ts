import type { Breach, RunShortfall } from '#contracts';
import { toCents } from '#money';
import { isOfWholeRun, shortfallsOf, type Judged } from '#spending';
import type { ItemOfRun } from './request.js';

/** Something has changed since a run's items were judged together. It undoes the batch, and the run is denied as a whole. */
export class RunObstacle extends Error {
  constructor(
    readonly breaches: Breach[],
    readonly shortfalls: RunShortfall[],
  ) {
    super('The run cannot go on');
  }
}

export function assertRunFits(judged: Judged, { rest }: ItemOfRun): void {
  const { judgement, context } = judged;
  if (judgement.verdict === 'DENY') {
    if (judgement.breaches.some(isOfWholeRun))
      throw new RunObstacle(judgement.breaches.filter(isOfWholeRun), []);
    return;
  }
  const cents = toCents(judgement.instruction.amount) + (context.feeAllowance ?? 0n) + rest.cents;
  const shortfalls = shortfallsOf(judged, { cents, count: rest.count + 1 });
  if (shortfalls.length > 0) throw new RunObstacle([], shortfalls);
}
