import { Injectable } from '@nestjs/common';
import { isFreed, type Actor } from '#contracts';
import { Database, EventStore } from '#eventing';
import { PayPalClient, type Movement } from '#paypal-client';
import { Problem } from '#service';
import { readState, updateExecutions } from '../executions/executions.repository.js';
import { ExecutorTelemetry } from '../executions/executor-telemetry.js';
import { enqueue, lockWork } from '../executions/work.repository.js';
import { ofMovement } from '../rails/call-result.js';
import { applyResult } from '../rules/apply-result.js';
import { statusOf, type Approval, type Status } from '../rules/execution-state.js';
import type { PaymentExecution } from '../rules/payment-execution.js';

const isUnclaimed = ({ status }: Movement): boolean => status.startsWith('UNCLAIMED');

/** Takes unclaimed payouts back. Only what PayPal then shows frees the budget. */
@Injectable()
export class CancellationsService {
  constructor(
    private readonly database: Database,
    private readonly eventStore: EventStore,
    private readonly paypal: PayPalClient,
    private readonly telemetry: ExecutorTelemetry,
  ) {}

  async cancel(approval: Approval, by: Actor, note: string | undefined): Promise<Status> {
    const status = statusOf(await readState(this.database, approval.paymentId));
    if (status === 'returned') return status;
    const item = await this.takeBack(approval, by, note);
    if (!item)
      throw Problem.conflict(`Only an unclaimed payout can be cancelled, and this payment is ${status}.`);
    const execution = await this.update(approval, (each) => applyResult(each, ofMovement(item)));
    if (item.state === 'paid' || item.state === 'pending')
      throw Problem.conflict(
        `Only an unclaimed payout can be cancelled, and PayPal shows this one as ${item.status}.`,
      );
    return execution.status;
  }

  /** Before a person's word frees a payout, its payee must no longer be able to claim it. */
  async beforeFreeing(approval: Approval, by: Actor, reason: string): Promise<void> {
    const { outcome } = await readState(this.database, approval.paymentId);
    if (outcome?.status !== 'pending') return;
    const item = await this.takeBack(approval, by, reason).catch((error: unknown) => {
      // PayPal's silence must not keep a person from settling what was never seen unclaimed.
      if (!(error instanceof Problem) || /UNCLAIMED|asked PayPal to cancel/.test(outcome.detail ?? ''))
        throw error;
    });
    if (item?.state === 'paid') await this.update(approval, (each) => applyResult(each, ofMovement(item)));
  }

  /** The item as PayPal shows it afterwards; undefined for a payment that has none which could be claimed. */
  private async takeBack(
    approval: Approval,
    by: Actor,
    note: string | undefined,
  ): Promise<Movement | undefined> {
    const { outcome } = await readState(this.database, approval.paymentId);
    const itemId = outcome?.paypalIds.payoutItemId;
    const isOpen = outcome?.status === 'pending' || (outcome?.resolution && isFreed(outcome.status));
    if (itemId === undefined || !isOpen) return undefined;
    const before = await this.read(itemId);
    if (!isUnclaimed(before)) return before;
    const detail = `${by.name} asked PayPal to cancel it${note ? `: ${note}` : '.'}`;
    await this.update(approval, (execution) => {
      if (execution.status === 'pending')
        execution.record({ ...execution.state.outcome, status: 'pending', detail });
    });
    const reply = await this.paypal.cancelPayoutItem(itemId);
    const after = reply.kind === 'ok' && !isUnclaimed(reply.value) ? reply.value : await this.read(itemId);
    if (isUnclaimed(after))
      throw this.unconfirmed(reply.kind === 'ok' ? 'It is still unclaimed' : reply.detail);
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

  private async update(
    approval: Approval,
    change: (execution: PaymentExecution) => void,
  ): Promise<PaymentExecution> {
    const execution = await this.database.transaction(async (tx) => {
      await enqueue(tx, [approval]);
      await lockWork(tx, [approval.paymentId]);
      return updateExecutions(tx, this.eventStore, [approval], (executionOf) => {
        change(executionOf(approval));
        return executionOf(approval);
      });
    });
    this.telemetry.committed([execution]);
    return execution;
  }
}
