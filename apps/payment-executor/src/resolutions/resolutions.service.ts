import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import type { Actor, Resolution } from '#contracts';
import { Database } from '#eventing';
import { PayPalClient } from '#paypal-client';
import { Problem } from '#service';
import { ExecutionsService } from '../executions/executions.service.js';
import { isInDoubt, type Approval, type Status } from '../rules/execution-state.js';
import { resolve } from '../rules/resolve.js';
import { otherOwnerOf } from '../executions/executions.repository.js';
import { CancellationsService } from './cancellations.service.js';

const TRIES_WHILE_IN_FLIGHT = 20;
const IN_FLIGHT_PAUSE_MS = 100;

@Injectable()
export class ResolutionsService {
  constructor(
    private readonly database: Database,
    private readonly paypal: PayPalClient,
    private readonly executions: ExecutionsService,
    private readonly cancellations: CancellationsService,
  ) {}

  async resolve(approval: Approval, resolution: Resolution, by: Actor): Promise<Status> {
    const { reference } = resolution;
    const owner = reference && (await otherOwnerOf(this.database, reference, approval.paymentId));
    if (owner)
      throw Problem.conflict(
        `${reference} is PayPal's id for another payment, ${owner}. Send this payment's own, or none.`,
      );
    if (resolution.outcome !== 'paid')
      await this.cancellations.beforeFreeing(approval, by, resolution.reason);
    for (let tries = 0; tries < TRIES_WHILE_IN_FLIGHT; tries++) {
      let isInFlight = false;
      let objection: string | undefined;
      const { status } = await this.executions.update(approval, (execution, isLeased) => {
        // What the person saw at PayPal may be about to change.
        isInFlight = isLeased && isInDoubt(execution.state);
        objection = isInFlight ? undefined : resolve(execution, resolution, by);
      });
      if (objection) throw Problem.conflict(objection);
      if (!isInFlight) return status;
      await sleep(IN_FLIGHT_PAUSE_MS);
    }
    throw Problem.conflict(
      `A call to PayPal for this payment is in flight. Send the same request again in ${Math.ceil(this.paypal.connection.timeoutMs / 1_000)} seconds, by when it will have timed out.`,
    );
  }
}
