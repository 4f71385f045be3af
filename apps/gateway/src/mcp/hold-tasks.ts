import type { DetailedTask, Task, TaskStore } from '@modelcontextprotocol/server/ext/tasks';
import { Injectable } from '@nestjs/common';
import { API } from '#api';
import { isInFlight, PAYMENT_ID, type Caller, type Payment } from '#contracts';
import { Problem } from '#service';
import { ResolutionsService } from '../payments/resolutions.service.js';
import { UpstreamsService } from '../upstreams/upstreams.service.js';
import { resultOf } from './tool.js';

const POLL_MS = { held: 5_000, approved: 1_000 };

/** It ends where a model has something to tell its user: the outcome, a date, a payer's link or an unclaimed payout. */
function isWorking({ status, payAt, paypalIds, isUnclaimed }: Payment): boolean {
  if (status === 'held') return true;
  return isInFlight(status) && payAt === undefined && paypalIds.orderId === undefined && !isUnclaimed;
}

const isCancelled = ({ status, review, stop }: Payment): boolean =>
  (status === 'rejected' && review?.by.role === 'agent') || stop?.cause === 'cancellation';

type Progress = Pick<Payment, 'id' | 'status' | 'statusMessage' | 'decidedAt' | 'approvals'>;

const taskOf = ({ id, status, statusMessage, decidedAt, approvals }: Progress): Task => ({
  taskId: id,
  status: 'working',
  statusMessage,
  createdAt: decidedAt,
  lastUpdatedAt: approvals?.by.at(-1)?.at ?? decidedAt,
  ttlMs: null,
  pollIntervalMs: status === 'held' ? POLL_MS.held : POLL_MS.approved,
});

const unless =
  (status: number) =>
  (error: unknown): undefined => {
    if (error instanceof Problem && error.status === status) return undefined;
    throw error;
  };

/**
 * Shows held payments as tasks of MCP's Tasks extension, which are not Outlay's tasks. Nothing is stored: a task's id is
 * its payment's, so every replica knows it, and only a caller that may read the payment finds it.
 */
@Injectable()
export class HoldTasks {
  constructor(
    private readonly resolutions: ResolutionsService,
    private readonly upstreams: UpstreamsService,
  ) {}

  /** `view` gives a payment as this caller's `pay` answers with it. */
  storeFor(caller: Caller, view: (payment: Payment) => object): TaskStore {
    return {
      create: ({ context }) => Promise.resolve(taskOf(context as Progress)),
      get: async (id): Promise<DetailedTask | undefined> => {
        const payment = await this.find(id, caller);
        if (!payment) return undefined;
        const task = taskOf(payment);
        if (isWorking(payment)) return { ...task, status: 'working' };
        if (isCancelled(payment)) return { ...task, status: 'cancelled' };
        return { ...task, status: 'completed', result: resultOf(view(payment)) };
      },
      // No input is ever asked for: an answer through the agent's client is no person's approval.
      update: async (id) => (await this.find(id, caller)) !== undefined,
      cancel: async (id) => {
        const payment = await this.find(id, caller);
        // One that PayPal may have cannot be recalled. Its task goes on to the outcome.
        if (payment && isWorking(payment)) await this.resolutions.cancel(id, {}, caller).catch(unless(409));
        return payment !== undefined;
      },
    };
  }

  private async find(id: string, caller: Caller): Promise<Payment | undefined> {
    if (!PAYMENT_ID.test(id)) return undefined;
    const payment = await this.upstreams.askPolicy(API.payments.get({ id }), { caller }).catch(unless(404));
    return payment?.verdict === 'HOLD' ? payment : undefined;
  }
}
