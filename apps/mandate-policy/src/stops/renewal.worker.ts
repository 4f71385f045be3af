import { Inject, Injectable } from '@nestjs/common';
import {
  charge,
  chargeOf,
  judgeRenewal,
  payAtMsOf,
  rollingMsOf,
  rootOf,
  ruleInputOf,
  type MandateRecord,
} from '#spending';
import type { EventData } from '#contracts';
import { Database, EventStore, type Sql, type Transaction } from '#eventing';
import { PollingWorker, SETTINGS } from '#service';
import { InForceService } from '../mandates/in-force.service.js';
import { readDecidedPayments } from '../payments/payment-view.js';
import type { PolicySettings } from '../settings.js';
import { lockRoots } from '../state/root-locks.js';
import { DEPLOYMENT_STREAM } from '../streams.js';
import { renewalEvents, type Overdue } from './renewal.js';
import { SweepService } from './sweep.service.js';

const BATCH = 200;

interface Due {
  readonly id: string;
  readonly stream: string;
  readonly released_at: Date | null;
}

/** A revoked key, a suspension or a revoked AP2 mandate has ended its payments, so none of those is among these. */
function readDue(sql: Sql, among?: readonly string[]): Promise<Due[]> {
  const due = `SELECT id, stream, released_at FROM payments LEFT JOIN sending ON payment_id = id
    WHERE status IN ('approved', 'unknown') AND effect IS NULL AND has_lapsed IS NOT TRUE
      AND coalesce(renewed_until, deadline, '-infinity') < (SELECT clock_timestamp())
      AND NOT EXISTS (SELECT FROM spending_freeze) AND ($1::text[] IS NULL OR id = ANY($1))`;
  // In several searches, so that none reads a backlog of ordinary approvals.
  return sql.query<Due>(
    `${due} AND verdict = 'HOLD' UNION ALL ${due} AND verdict <> 'HOLD' AND run_id IS NOT NULL
 UNION ALL ${due} AND verdict <> 'HOLD' AND pay_at IS NOT NULL AND run_id IS NULL
 UNION ALL ${due} AND verdict <> 'HOLD' AND released_at IS NOT NULL AND pay_at IS NULL AND run_id IS NULL LIMIT ${BATCH}`,
    [among],
  );
}

/**
 * The executor lets no approval expire that a person gave, that was scheduled or that was released from a stop. Each is renewed here while its
 * mandate allows it, or else it lapses.
 */
@Injectable()
export class RenewalWorker extends PollingWorker {
  constructor(
    private readonly database: Database,
    private readonly eventStore: EventStore,
    private readonly inForce: InForceService,
    private readonly sweep: SweepService,
    @Inject(SETTINGS) private readonly settings: PolicySettings,
  ) {
    super('Renewing approvals', 1_000);
  }

  protected async run(): Promise<boolean> {
    await this.sweep.done();
    const found = await readDue(this.database);
    if (found.length === 0) return false;
    const ids = found.map(({ id }) => id);
    await this.database.transaction(async (tx) => {
      await lockRoots(
        tx,
        this.eventStore,
        found.map(({ stream }) => stream),
      );
      const judged = await this.judge(tx, ids);
      const { lockedAtMs } = await this.eventStore.lock(tx, [DEPLOYMENT_STREAM]);
      // A stop, a release or another replica's renewal may have come meanwhile.
      const due = await readDue(tx, ids);
      const overdue = due.flatMap(({ id, released_at: releasedAt }) => {
        const each = judged.get(id);
        return each ? [{ ...each, id, releasedAtMs: releasedAt?.getTime() }] : [];
      });
      const events = renewalEvents(overdue, lockedAtMs, this.settings.approvalSeconds * 1_000);
      await this.eventStore.record(
        tx,
        events.map((event) => ({ ...event, stream: DEPLOYMENT_STREAM })),
      );
    });
    return found.length === BATCH;
  }

  private async judge(
    tx: Transaction,
    ids: readonly string[],
  ): Promise<Map<string, Pick<Overdue, 'breaches' | 'approvedUntilMs'>>> {
    const payments = await readDecidedPayments(tx, 'id', ids);
    const rows = payments.map(({ row }) => row);
    const { state, mandates } = await this.inForce.readFor(tx, rows);
    const subjects = payments.map(({ row, decision: { event } }, index) => {
      const { proposal, instruction, ap2, payAt } = event.data as EventData<
        'payment.approved' | 'payment.held'
      >;
      const approval = {
        proposal,
        instruction,
        ap2,
        decidedAtMs: Date.parse(event.time),
        payAtMs: payAtMsOf(row),
      };
      return {
        mandate: mandates[index] as MandateRecord,
        facts: { ...proposal, payAt },
        factors: row.factors,
        row,
        approval,
      };
    });
    const judged = (await state.readSubjects(tx, subjects, { payments: rows })).map((subject) => {
      const { row, approval, mandate } = subject;
      charge(state, chargeOf(row), -1);
      const { links, context } = ruleInputOf(state, subject, state.nowMs);
      // The freeze is read again under its stream's lock.
      const breaches = judgeRenewal(links, approval, {
        ...context,
        frozen: false,
        feeAllowance: BigInt(row.fee_cents),
      });
      if (breaches.length === 0) charge(state, chargeOf(row), 1);
      const holdMs = rollingMsOf(rootOf(mandate).terms.holdFor ?? '') ?? this.settings.holdSeconds * 1_000;
      const lasts = row.verdict === 'HOLD' || (row.pay_at ?? row.run_id) !== null;
      const approvedUntilMs = lasts ? Date.parse(row.approved_at ?? '') + holdMs : undefined;
      return [row.id, { breaches, approvedUntilMs }] as const;
    });
    return new Map(judged);
  }
}
