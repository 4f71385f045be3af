import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import { API } from '#api';
import {
  FINANCE,
  INTERNAL_ROUTES,
  rolesOf,
  type Caller,
  type NoteBody,
  type Payment,
  type Resolution,
  type RouteDefinition,
} from '#contracts';
import { Problem } from '#service';
import { UpstreamsService } from '../upstreams/upstreams.service.js';

const BOOKING_WAIT_MS = 15_000;
const BOOKING_POLL_MS = 100;

export interface Settled {
  readonly payment: Payment;
  /** False while the executor's outcome has not reached the budget. */
  readonly isBooked: boolean;
}

/** Ends one payment at a caller's word. `mandate-policy` checks at each step that the caller may read it. */
@Injectable()
export class ResolutionsService {
  constructor(private readonly upstreams: UpstreamsService) {}

  resolve(id: string, resolution: Resolution, caller: Caller): Promise<Settled> {
    return this.askExecutor(id, INTERNAL_ROUTES.resolve, { resolution }, caller);
  }

  async cancel(id: string, body: NoteBody, caller: Caller): Promise<Settled> {
    const payment = await this.read(id, caller);
    if (payment.stop?.cause === 'cancellation') return { payment, isBooked: true };
    const { status, payAt, runId } = payment;
    if (status === 'rejected' && (payAt ?? runId)) return { payment, isBooked: true };
    if (status === 'scheduled' || (caller.role === 'agent' && (status === 'held' || status === 'rejected'))) {
      try {
        const call = API.payments.cancel({ id, body });
        return {
          payment: await this.upstreams.askPolicy(call, { caller, repeatable: true }),
          isBooked: true,
        };
      } catch (error) {
        // A person may have approved it just now, or its time may have come.
        const isConflict = error instanceof Problem && error.status === 409;
        if (!isConflict || (await this.read(id, caller)).status !== 'approved') throw error;
      }
    }
    // Someone with several roles acts in the one that may also take a payout back.
    const role = FINANCE.find((each) => rolesOf(caller).includes(each)) ?? caller.role;
    return this.askExecutor(id, INTERNAL_ROUTES.cancelPayout, body, { ...caller, role, roles: undefined });
  }

  private read(id: string, caller: Caller): Promise<Payment> {
    return this.upstreams.askPolicy(API.payments.get({ id }), { caller });
  }

  /** Answers once the executor's outcome has reached the budget. */
  private async askExecutor(
    id: string,
    action: RouteDefinition,
    body: object,
    caller: Caller,
  ): Promise<Settled> {
    const { upstreams } = this;
    const call = { parameters: { id }, caller, repeatable: true };
    const { message } = await upstreams.ask<{ message: string }>(
      'mandate-policy',
      INTERNAL_ROUTES.approval,
      call,
    );
    const { status } = await upstreams.ask<Pick<Payment, 'status'>>('payment-executor', action, {
      ...call,
      body: { approval: message, ...body },
    });
    // `?wait=` would not do: it ends at once for a freed payment, which may be about to become paid.
    const deadline = Date.now() + BOOKING_WAIT_MS;
    for (;;) {
      const payment = await this.read(id, caller);
      const isBooked = payment.status === status || payment.status === 'paid';
      if (isBooked || Date.now() > deadline) return { payment, isBooked };
      await sleep(BOOKING_POLL_MS);
    }
  }
}
