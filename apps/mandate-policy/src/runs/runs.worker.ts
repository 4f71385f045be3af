import { Injectable } from '@nestjs/common';
import type { Breach } from '#contracts';
import { causeOf, countOf, Database, EventStore, isDefect, readValues, type Sql } from '#eventing';
import { formatAmount, toCents } from '#money';
import { PollingWorker } from '#service';
import { chainOf, tiersAbove, type MandateRecord } from '#spending';
import { NEEDS_PERSON } from '../holds/amended-hold.js';
import { InForceService } from '../mandates/in-force.service.js';
import { MandateRepository } from '../mandates/mandate.repository.js';
import { DROPPED, KEY_GONE, RELEASED_AT_ONCE, ReleaseService } from '../schedule/release.service.js';
import { UNRELEASED_STATUSES } from '../state/payment-rows.js';
import { BUDGET_ID, IS_HELD_BACK } from '../state/scopes.js';
import { POLICY_ACTOR } from '../streams.js';
import { EndingService, hasEnded } from './ending.service.js';
import { IS_UNCLAIMED, sumByStatus, UNRELEASED_ITEMS } from './items.js';
import { readRun, type StoredRun } from './run-rows.js';
import { summaryOf } from './run-state.js';

/**
 * How many of a run's items may be on their way to PayPal at once. It fills several calls. The rest stay scheduled, where they
 * cannot expire, are quick to stop, and stand in no queue ahead of other agents' payments.
 */
const UNDER_WAY = 2_000;

const INTERRUPTED: Breach = {
  rule: 'mandate',
  reason: 'interrupted',
  message: 'Deciding it was interrupted, and it was not sent again within five minutes.',
};

/** The runs that have an item which is held or scheduled, found with one step through the index for each. */
const WITH_UNRELEASED = `ARRAY(
  WITH RECURSIVE open (id) AS (
    SELECT '' COLLATE "C" UNION ALL
    SELECT (SELECT min(run_id) FROM payments WHERE run_id > open.id AND status IN ${UNRELEASED_STATUSES}) FROM open WHERE id IS NOT NULL
  ) SELECT id FROM open WHERE id IS NOT NULL)`;

const ABANDONED = `status = 'deciding' AND now() - interval '5 minutes' > coalesce(
  (SELECT decided_at FROM payments WHERE run_id = runs.id ORDER BY run_line DESC LIMIT 1), (state ->> 'createdAt')::timestamptz)`;

/** Why no item of a run can be released any more, as a column for a query on `runs`. Each item is checked again at its release. */
const DOOM = `CASE
  WHEN EXISTS (SELECT FROM mandates WHERE root_id = stream AND status = 'revoked' AND ${BUDGET_ID} = ANY(budget_ids))
    THEN 'Its mandate was revoked.'
  WHEN EXISTS (SELECT FROM mandates WHERE id = (SELECT chain[1] FROM mandates WHERE id = state ->> 'mandateId')
    AND status = 'superseded' AND name IS NULL) THEN 'Its mandate was replaced by an amended one.'
  WHEN EXISTS (SELECT FROM revoked_keys WHERE key_id = ANY((state #>> '{by,id}') || ARRAY(
    SELECT given #>> '{by,id}' FROM json_array_elements(state -> 'given') AS given))) THEN '${KEY_GONE.message}'
  WHEN status = 'scheduled' AND EXISTS (SELECT FROM schedule_drops WHERE budget_id = ANY(''::text || budget_ids)
    AND dropped_at >= greatest(due_at, (state ->> 'clearedAt')::timestamptz)) THEN '${DROPPED.message}'
END`;

/** Moves every open run on by one step in turn: it releases or frees some items, or ends or completes the run. */
@Injectable()
export class RunsWorker extends PollingWorker {
  constructor(
    private readonly database: Database,
    private readonly eventStore: EventStore,
    private readonly releases: ReleaseService,
    private readonly endings: EndingService,
    private readonly mandates: MandateRepository,
    private readonly inForce: InForceService,
  ) {
    super('Moving runs on', 500);
  }

  protected async run(): Promise<boolean> {
    const { database, endings } = this;
    const open = await database.query<{ id: string; doom: string | null; step: string | null }>(
      `SELECT * FROM (SELECT id, CASE WHEN status IN ('held', 'scheduled') AND id = ANY(waiting) THEN ${DOOM} END AS doom, CASE
         WHEN ${ABANDONED} THEN 'abandon'
         WHEN status = 'held' AND (state ->> 'expiresAt')::timestamptz < now() THEN 'expire'
         WHEN status = 'scheduled' AND id <> ALL(waiting) THEN 'complete'
         WHEN status = 'scheduled' AND due_at <= now() AND NOT ${IS_HELD_BACK} THEN 'release'
         WHEN status NOT IN ('deciding', 'held', 'scheduled') THEN 'free'
       END AS step FROM runs, (SELECT ${WITH_UNRELEASED} AS waiting OFFSET 0) AS own
       WHERE runs.id = ANY(waiting || ARRAY(SELECT id FROM runs WHERE status IN ('deciding', 'held', 'scheduled')))) AS open
       WHERE coalesce(doom, step) IS NOT NULL`,
    );
    let hasMore = false;
    for (const { id, doom, step } of open) {
      const run = await readRun(database, id);
      const review = { by: POLICY_ACTOR };
      try {
        if (hasEnded(run)) hasMore = (await endings.freeSome(run)) || hasMore;
        else if (doom) await endings.endIfStill(run, { status: 'stopped', review, message: doom });
        else if (step === 'abandon' && run.status === 'deciding')
          await endings.deny(run, { breaches: [INTERRUPTED], shortfalls: [] });
        else if (step === 'expire' && run.status === 'held')
          await endings.endIfStill(run, { status: 'expired', review });
        else if (step === 'release') hasMore = (await this.release(run)) || hasMore;
        else if (step === 'complete' && run.status === 'scheduled') await this.complete(run);
      } catch (error) {
        if (!isDefect(error)) throw error;
        this.logger.error({ runId: id, cause: causeOf(error) }, 'A run could not be moved on');
      }
    }
    return hasMore;
  }

  private async release(run: StoredRun): Promise<boolean> {
    const { runId, stream } = run;
    if (
      (await countWithStatus(this.database, runId, `status IN ('approved', 'unknown')`)) >
      UNDER_WAY - RELEASED_AT_ONCE
    )
      return false;
    const ids = await readValues(
      this.database,
      `SELECT id FROM ${UNRELEASED_ITEMS} ORDER BY run_line LIMIT ${RELEASED_AT_ONCE}`,
      [runId],
    );
    const count = await this.releases.release(stream, ids, async (tx) => {
      if ((await readRun(tx, runId)).status !== 'scheduled') return false;
      if (run.given.length > 0 || !(await this.needsPerson(tx, run))) return true;
      await this.endings.end(tx, run, {
        status: 'stopped',
        review: { by: POLICY_ACTOR },
        message: NEEDS_PERSON.message,
      });
      return false;
    });
    return count > 0;
  }

  /** An amendment may have brought a tier that its total passes. */
  private async needsPerson(sql: Sql, { mandateId, total }: StoredRun): Promise<boolean> {
    const mandate = (await this.mandates.find([mandateId], sql)).get(mandateId) as MandateRecord;
    const record = { ...mandate, isByName: mandate.terms.name !== undefined };
    const { of } = await this.inForce.read(sql, [record]);
    return tiersAbove(chainOf(of(record)), toCents(total)).length > 0;
  }

  /** An unclaimed payout may stay so for a month, and nobody should wait that long to hear of the rest. */
  private async complete(run: StoredRun): Promise<void> {
    const { runId, stream, currency } = run;
    if (
      (await countWithStatus(
        this.database,
        runId,
        `status IN ('approved', 'unknown', 'pending') AND NOT (${IS_UNCLAIMED})`,
      )) > 0
    )
      return;
    await this.endings.ifStill(run, async (tx) => {
      const sums = await sumByStatus(tx, [runId]);
      const paid = sums.find(({ status }) => status === 'paid');
      const data = {
        ...summaryOf(run),
        count: paid?.count ?? 0,
        total: formatAmount(paid?.cents ?? 0n, currency),
        statuses: Object.fromEntries(sums.map(({ status, count }) => [status, count])),
      };
      await this.eventStore.record(tx, [{ type: 'run.completed', stream, data }]);
    });
  }
}

/** By the index of statuses, since few payments are open at any time and a run may have very many that are not. */
const countWithStatus = (sql: Sql, runId: string, condition: string): Promise<number> =>
  countOf(sql, `payments WHERE ${condition} AND run_id || '' = $1`, [runId]);
