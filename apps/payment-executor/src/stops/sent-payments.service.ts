import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import { isFreed, timeOfId, type PaymentStatus, type SentPayments } from '#contracts';
import { Database } from '#eventing';
import { readStates } from '../executions/executions.repository.js';
import { readRestores } from '../executions/payout-state.repository.js';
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
  constructor(private readonly database: Database) {}

  async among(paymentIds: readonly string[]): Promise<SentPayments> {
    while (await this.mayYetSend(paymentIds)) await sleep(POLL_MS);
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

  /** Whether a call that was cleared before the last stop can still be written. That ends with the permit that it had. */
  private async mayYetSend(paymentIds: readonly string[]): Promise<boolean> {
    const inFlight = await this.database.query<{ id: string }>(
      `SELECT payment_id AS id FROM work JOIN executions USING (payment_id), payout_state
       WHERE claim IS NOT NULL AND quiet_at > now() AND json_array_length(progress -> 'openAttempts') > 0`,
    );
    const ids = new Set(inFlight.map(({ id }) => id));
    return paymentIds.some((id) => ids.has(id));
  }
}
