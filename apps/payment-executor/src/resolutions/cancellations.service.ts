import { Injectable } from '@nestjs/common';
import { FINANCE, isFreed, type Actor, type Role } from '#contracts';
import { Database } from '#eventing';
import { PayPalClient, type Movement } from '#paypal-client';
import { Problem } from '#service';
import { readState } from '../executions/executions.repository.js';
import { ExecutionsService } from '../executions/executions.service.js';
import { readRestores } from '../executions/payout-state.repository.js';
import { ofMovement } from '../rails/call-result.js';
import { applyResult, isUnclaimed } from '../rules/apply-result.js';
import { statusOf, type Approval, type ExecutionState, type Status } from '../rules/execution-state.js';
import { presumeSentIfRestored } from '../rules/restores.js';
import { endUnsent, isUnsent } from '../rules/stopping.js';

/** The payout item that its payee may yet claim. A person's word that freed it has taken nothing back. */
function openItemOf({ outcome }: ExecutionState): string | undefined {
  const isOpen = outcome?.status === 'pending' || (outcome?.resolution && isFreed(outcome.status));
  return isOpen ? outcome.paypalIds.payoutItemId : undefined;
}

/** Ends unsent payments, and takes unclaimed payouts back. For those, only what PayPal then shows frees the budget. */
@Injectable()
export class CancellationsService {
  constructor(
    private readonly database: Database,
    private readonly paypal: PayPalClient,
    private readonly executions: ExecutionsService,
  ) {}

  async cancel(approval: Approval, by: Actor, note: string | undefined): Promise<Status> {
    const restores = await readRestores(this.database);
    // An attempt that is in flight counts as sent. A restore may have hidden one, which is then presumed.
    const { state } = await this.executions.update(approval, (execution) => {
      if (!isUnsent(execution)) return;
      presumeSentIfRestored(execution, restores);
      const message = `${by.name} cancelled it${note ? `: ${note}` : '.'}`;
      endUnsent(execution, { cause: 'cancellation', by, message });
    });
    if (state.wasStopped) return statusOf(state);
    const [status, itemId] = [statusOf(state), openItemOf(state)];
    if (itemId === undefined) {
      if (status === 'returned') return status;
      throw Problem.conflict(
        isFreed(status)
          ? `The payment is ${status}, so there is nothing to cancel.`
          : `The payment is ${status === 'approved' ? 'being sent' : status}. Only one that is certainly unsent, or an unclaimed payout, can be cancelled.`,
      );
    }
    if (!FINANCE.includes(by.role as Role))
      throw Problem.conflict(
        'PayPal has this payment already. Finance or an admin can take it back while it is unclaimed.',
      );
    const item = await this.takeBack(approval, itemId, await this.read(itemId), by, note);
    const execution = await this.executions.update(approval, (each) => applyResult(each, ofMovement(item)));
    if (item.state === 'paid' || item.state === 'pending')
      throw Problem.conflict(
        `Only an unclaimed payout can be cancelled, and PayPal shows this one as ${item.status}.`,
      );
    return execution.status;
  }

  /** Before a person's word frees a payout, its payee must no longer be able to claim it. */
  async beforeFreeing(approval: Approval, by: Actor, reason: string): Promise<void> {
    const state = await readState(this.database, approval.paymentId);
    const itemId = openItemOf(state);
    if (itemId === undefined || statusOf(state) !== 'pending') return;
    const before = await this.read(itemId).catch((error: unknown) => {
      // PayPal's silence must not keep a person from settling what it last showed in another state than unclaimed.
      if (state.isUnclaimed !== false) throw error;
    });
    const item = before && (await this.takeBack(approval, itemId, before, by, reason));
    if (item?.state === 'paid')
      await this.executions.update(approval, (each) => applyResult(each, ofMovement(item)));
  }

  /** The item as PayPal shows it afterwards. */
  private async takeBack(
    approval: Approval,
    itemId: string,
    before: Movement,
    by: Actor,
    note: string | undefined,
  ): Promise<Movement> {
    if (!isUnclaimed(before)) return before;
    const detail = `${by.name} asked PayPal to cancel it${note ? `: ${note}` : '.'}`;
    await this.executions.update(approval, (execution) => {
      if (execution.status === 'pending')
        execution.record({ ...execution.state.outcome, status: 'pending', detail }, { isUnclaimed: true });
    });
    const reply = await this.paypal.cancelPayoutItem(itemId);
    const after = reply.kind === 'ok' && !isUnclaimed(reply.value) ? reply.value : await this.read(itemId);
    if (after.state === 'pending')
      throw this.unconfirmed(reply.kind === 'ok' ? `PayPal shows it as ${after.status}` : reply.detail);
    return after;
  }

  private async read(itemId: string): Promise<Movement> {
    const reply = await this.paypal.readPayoutItem(itemId);
    if (reply.kind !== 'ok') throw this.unconfirmed(reply.detail);
    return reply.value;
  }

  private unconfirmed(cause: string): Problem {
    return new Problem(
      502,
      'paypal-refused',
      `PayPal has not confirmed a cancellation, so the amount stays reserved. ${cause}. Send the same request again.`,
    );
  }
}
