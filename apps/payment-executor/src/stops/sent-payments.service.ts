import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import { isFreed, timeOfId, type PaymentStatus, type SentPayments } from '#contracts';
import { Database, EventStore, readValues } from '#eventing';
import { lockExecutions, readStates } from '../executions/executions.repository.js';
import { readRestores } from '../executions/payout-state.repository.js';
import { lockLeased } from '../executions/work.repository.js';
import { INITIAL_STATE, isInDoubt, statusOf, type ExecutionState } from '../rules/execution-state.js';
import { lastRestoreOf } from '../rules/restores.js';

const POLL_MS = 25;

/** `wasRestored` says that the database went back in time after the payment was decided. */
function statusAtPayPal(state: ExecutionState, wasRestored: boolean): PaymentStatus | undefined {
  const status = statusOf(state);
  if (status === 'paid' || status === 'pending') return status;
  if (isFreed(status)) return undefined;
  const isUnseen = wasRestored && state.attempts === 0 && state.recoveredAt === undefined;
  return isInDoubt(state) || state.escalation?.isHalted || isUnseen ? 'unknown' : undefined;
}

/** Says what a stop came too late for. */
@Injectable()
export class SentPaymentsService {
  constructor(
    private readonly database: Database,
    private readonly eventStore: EventStore,
  ) {}

  async among(paymentIds: readonly string[]): Promise<SentPayments> {
    while (await this.mayYetSend(paymentIds)) await sleep(POLL_MS);
    await this.noteUnanswered(paymentIds);
    const restoredAt = lastRestoreOf(await readRestores(this.database));
    const states = await readStates(this.database, paymentIds);
    const all = paymentIds.map((id) => ({ id, state: states.get(id) ?? INITIAL_STATE }));
    return {
      sent: all.flatMap(({ id, state }) => {
        const status = statusAtPayPal(state, timeOfId(id) <= restoredAt);
        return status ? { id, status } : [];
      }),
      ended: all.filter(({ state }) => isFreed(statusOf(state)) && !state.wasStopped).map(({ id }) => id),
    };
  }

  /** Until its call times out such a payment would read as `approved`, and so as one that the stop has kept from PayPal. */
  private noteUnanswered(paymentIds: readonly string[]): Promise<void> {
    return this.database.transaction(async (tx) => {
      const approvals = await lockLeased(tx, paymentIds);
      if (approvals.length === 0) return;
      const { executionOf, save } = await lockExecutions(tx, this.eventStore, approvals);
      for (const execution of approvals.map(executionOf))
        if (execution.state.openAttempts.length > 0)
          execution.record({
            status: 'unknown',
            detail: 'A stop came while PayPal had not answered its call.',
          });
      await save();
    });
  }

  /** Whether a call that was cleared before the last stop can still be written. That ends with the permit that it had. */
  private async mayYetSend(paymentIds: readonly string[]): Promise<boolean> {
    const inFlight = await readValues(
      this.database,
      `SELECT payment_id AS id FROM work JOIN executions USING (payment_id), payout_state
       WHERE claim IS NOT NULL AND quiet_at > now() AND json_array_length(progress -> 'openAttempts') > 0`,
    );
    const ids = new Set(inFlight);
    return paymentIds.some((id) => ids.has(id));
  }
}
