import { mayBeLost } from './allowed-loss.js';
import { Checks, isDecision } from './checks.js';
import {
  decisionOfRun,
  type Answered,
  type AnsweredRun,
  type Evidence,
  type LedgerEvent,
} from './evidence.js';
import { groupBy } from './group-by.js';

const ENDED = ['completed', 'denied', 'rejected', 'expired', 'stopped'];

const is = (name: string) => (event: LedgerEvent) => event.type.startsWith(`outlay.${name}.`);

/** Each run as it was last answered. */
const runsIn = ({ runs }: Evidence): AnsweredRun[] => [...new Map(runs.map((run) => [run.id, run])).values()];

/**
 * The runs' items as ordinary payments, so that every other check holds for them too. Only an item's id is the ledger's word.
 * Money that moved for a line or a run that nobody sent thus has no approval.
 */
export function itemsIn(evidence: Evidence): Answered[] {
  const decisionsOf = groupBy(evidence.events.filter(isDecision), ({ data }) => data.run?.id);
  return runsIn(evidence).flatMap((run) =>
    decisionsOf(run.id).flatMap(({ data }) => {
      const asked = run.lines.find(({ line }) => line === data.run?.line);
      if (!asked) return [];
      const { line, cents, receiver } = asked;
      return {
        key: `${run.id} line ${line}`,
        id: data.paymentId ?? '',
        verdict: run.refusedLines.includes(line) ? 'DENY' : run.verdict,
        cents,
        receiver,
        budgets: [run.budget],
        item: { runId: run.id, line },
        notBeforeMs: run.notBeforeMs,
        firstAskedAtMs: run.firstAskedAtMs,
        span: run.span,
      };
    }),
  );
}

/** Holds each run to its answer, its approvers and the file that it was made from. */
export class RunChecks extends Checks {
  private readonly itemsOf = groupBy(this.payments, ({ item }) => item?.runId);
  private readonly eventsOfRun = groupBy(this.evidence.events, ({ data }) => data.runId);

  decisions(): void {
    const { runs, runStatuses } = this.evidence;
    const couldBeLost = ({ id, span }: AnsweredRun): boolean =>
      mayBeLost(this.evidence, span, decisionOfRun(id));
    const withKey = groupBy(runs, ({ key }) => key);
    for (const run of runsIn(this.evidence)) {
      const { id, key, verdict, itemCount } = run;
      const chained = this.eventsOfRun(id).filter(
        (each) => is('run.decided')(each) || is('run.checked')(each),
      );
      const answers = withKey(key);
      if (!(id in runStatuses) && answers.every((each) => each.id !== id || couldBeLost(each))) continue;
      this.require(
        chained.length === 1,
        4,
        `${id} was answered, and its decision is in the ledger ${chained.length} times`,
      );
      this.require(
        answers.every((other) => (other.id === id && other.verdict === verdict) || couldBeLost(other)),
        4,
        `Key ${key} got two different answers`,
      );
      const { length } = this.itemsOf(id);
      this.require(
        verdict === 'DENY' || length === itemCount,
        4,
        `${id} has ${itemCount} items, and the ledger has decisions of ${length}`,
      );
      this.require(
        ENDED.includes(runStatuses[id] ?? '') || this.itemsOf(id).some((item) => this.isOpen(item.id)),
        'unfinished',
        `${id} is ${runStatuses[id]}, and none of its items is open`,
      );
    }
  }

  /** A line is one debt, in however many runs it was sent, sent again or retried. */
  lines(): void {
    const paidBy = new Map<string, string>();
    for (const { id: runId, file, barredLines } of runsIn(this.evidence))
      for (const { id, item: { line = 0 } = {} } of this.paidItemsOf(runId)) {
        const name = `Line ${line} of ${file}`;
        this.require(!paidBy.has(name), 2, `${name} was paid by ${paidBy.get(name)} and by ${id}`);
        paidBy.set(name, id);
        this.require(!barredLines.includes(line), 2, `${name} was struck out or rejected, and ${id} paid it`);
      }
  }

  /** The workload's own sum says how many people it takes, so a run that was wrongly allowed is short too. */
  approvals(): void {
    for (const { id: runId, verdict, tierCents } of runsIn(this.evidence)) {
      const cents = this.itemsOf(runId).reduce(
        (sum, item) => sum + (item.verdict === 'DENY' ? 0 : item.cents),
        0,
      );
      const needed = Math.max(verdict === 'HOLD' ? 1 : 0, tierCents.filter((above) => cents > above).length);
      const given = this.eventsOfRun(runId).filter(is('run.approved'));
      for (const { id } of this.paidItemsOf(runId)) {
        const releasedAt = this.eventsOf(id).find(is('payment.approved'))?.streamposition ?? 0;
        const { size } = new Set(
          given.flatMap(({ streamposition, data }) =>
            streamposition < releasedAt ? data.review?.by?.name : [],
          ),
        );
        this.require(size >= needed, 2, `${id} was released with ${size} of its run's ${needed} approvers`);
      }
    }
  }

  private paidItemsOf(runId: string): Answered[] {
    return this.itemsOf(runId).filter(({ id }) => this.transfersOf(id).length > 0);
  }
}
