import { Injectable } from '@nestjs/common';
import { documentIdsIn, LIMITS } from '#contracts';
import { countOf, Database, EventStore, type Transaction } from '#eventing';
import { formatAmount, type Cents } from '#money';
import { tiersAbove, type Sum } from '#spending';
import { RunObstacle } from '../decisions/run-obstacle.js';
import { DecisionWriter } from '../decisions/writer.js';
import type { StoredDocuments } from '../documents/document-rows.js';
import { InForceService } from '../mandates/in-force.service.js';
import { KEY_REVOKED } from '../revoked-keys/revoked-keys.js';
import { EndingService } from './ending.service.js';
import { concernsOverItems, readDocumentsOf, requestOf, type Source } from './item-requests.js';
import { readDemands, sumUnreleased } from './items.js';
import { findRepeats } from './repeats.js';
import type { DraftItem } from './run-body.js';
import { readRun } from './run-rows.js';
import { summaryOf, type RunState } from './run-state.js';
import { RunsWorker } from './runs.worker.js';
import { readRunRuleInput } from './run-rule-input.js';

/** Other agents may wait for a shared budget's lock meanwhile. */
const DECIDED_AT_ONCE = 50;

/** Somebody has stopped the run, or another call has finished deciding it. */
class NoLongerDeciding extends Error {}

/** Decides a run's items as ordinary payments, a few to a transaction, and then the run. No item is released before that. */
@Injectable()
export class ReservingService {
  constructor(
    private readonly database: Database,
    private readonly eventStore: EventStore,
    private readonly writer: DecisionWriter,
    private readonly inForce: InForceService,
    private readonly endings: EndingService,
    private readonly worker: RunsWorker,
  ) {}

  /** `costs` are those that the survey of these items found. */
  async reserve(
    source: Source,
    run: RunState,
    items: readonly DraftItem[],
    costs: ReadonlyMap<number, Cents>,
  ): Promise<RunState> {
    const { runId, mustHold = true, expiresAt = '' } = run;
    let rest: Sum = { cents: [...costs.values()].reduce((sum, each) => sum + each, 0n), count: costs.size };
    try {
      for await (const [some, documents] of this.inSteps(items)) {
        const requests = some.map((item) => {
          const cost = costs.get(item.line);
          if (cost !== undefined) rest = { cents: rest.cents - cost, count: rest.count - 1 };
          return requestOf(source, item, { mustHold, expiresAt, rest }, documents);
        });
        const results = await this.writer.givingWay(() =>
          this.database.transaction(
            (tx) => this.writer.underLocks(tx, requests, () => assertDeciding(tx, runId)),
            {
              reusePlans: true,
              readsFirst: true,
            },
          ),
        );
        // An item has been checked, and has a key of its own, so only its caller's key can be the problem.
        if (results.some((result) => 'problem' in result)) throw new RunObstacle([KEY_REVOKED], []);
      }
      await this.decide(source, run);
      this.worker.wake();
    } catch (error) {
      if (error instanceof RunObstacle) await this.endings.deny(run, error);
      else if (!(error instanceof NoLongerDeciding)) throw error;
    }
    return readRun(this.database, runId);
  }

  /** Documents' texts are read under the locks, so a step with long ones ends early. */
  private async *inSteps(items: readonly DraftItem[]): AsyncGenerator<[DraftItem[], StoredDocuments]> {
    for (let start = 0; start < items.length; start += DECIDED_AT_ONCE) {
      const some = items.slice(start, start + DECIDED_AT_ONCE);
      const documents = await readDocumentsOf(this.database, some);
      while (some.length > 0) {
        let chars = 0;
        const last = some.findIndex(({ evidence }) => {
          for (const id of documentIdsIn(evidence)) chars += documents.get(id)?.text.length ?? 0;
          return chars > LIMITS.evidenceBytes;
        });
        yield [some.splice(0, last + 1 || some.length), documents];
      }
    }
  }

  private async decide({ mandate }: Source, run: RunState): Promise<void> {
    const { runId, stream, expiresAt = '' } = run;
    const repeats =
      run.concerns.length > 0 ? run.concerns : [(await findRepeats(this.database, run)).concern ?? []].flat();
    const demands = await readDemands(this.database, runId);
    const refusedCount = await countOf(this.database, `payments WHERE run_id = $1 AND status = 'denied'`, [
      runId,
    ]);
    await this.database.transaction(async (tx) => {
      await Promise.all([this.eventStore.lock(tx, [stream]), assertDeciding(tx, runId)]);
      const { cents, ...sums } = await sumUnreleased(tx, run);
      const { links } = await readRunRuleInput(tx, this.inForce, mandate, run);
      const concerns = [...repeats, ...concernsOverItems(demands.concerns)];
      const passed = tiersAbove(links, cents, demands.tiers);
      const isHeld = demands.isAnyHeld || passed.length + concerns.length > 0;
      const oneApprover = { above: formatAmount(0n, run.currency), count: 1 };
      await this.eventStore.record(tx, [
        {
          type: 'run.decided',
          stream,
          data: {
            ...summaryOf(run),
            ...sums,
            verdict: sums.count === 0 ? 'DENY' : isHeld ? 'HOLD' : 'ALLOW',
            refusedCount,
            breaches: [],
            shortfalls: [],
            tiers: isHeld && passed.length === 0 ? [oneApprover] : passed,
            concerns,
            expiresAt,
          },
        },
      ]);
    });
  }
}

async function assertDeciding(tx: Transaction, runId: string): Promise<void> {
  if ((await readRun(tx, runId)).status !== 'deciding') throw new NoLongerDeciding();
}
