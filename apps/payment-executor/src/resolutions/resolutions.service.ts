import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import { readEvent, type Actor, type Resolution } from '#contracts';
import { Database, Keyring } from '#eventing';
import { PayPalClient } from '#paypal-client';
import { Problem } from '#service';
import { ExecutionsService } from '../executions/executions.service.js';
import { APPROVED, approvalOf, isInDoubt, type Approval, type Status } from '../rules/execution-state.js';
import { resolve } from '../rules/resolve.js';
import { otherOwnerOf } from '../executions/executions.repository.js';
import { CancellationsService } from './cancellations.service.js';

const TRIES_WHILE_IN_FLIGHT = 20;
const IN_FLIGHT_PAUSE_MS = 100;

@Injectable()
export class ResolutionsService {
  constructor(
    private readonly database: Database,
    private readonly keyring: Keyring,
    private readonly paypal: PayPalClient,
    private readonly executions: ExecutionsService,
    private readonly cancellations: CancellationsService,
  ) {}

  /** The signed approval comes with the call, because the executor may never have received it. */
  async resolve(id: string, message: string, resolution: Resolution, by: Actor): Promise<Status> {
    const approval = this.verified(message, id);
    const { reference } = resolution;
    const owner = reference && (await otherOwnerOf(this.database, reference, id));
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

  cancel(id: string, message: string, note: string | undefined, by: Actor): Promise<Status> {
    return this.cancellations.cancel(this.verified(message, id), by, note);
  }

  private verified(message: string, paymentId: string): Approval {
    const opened = this.keyring.open(message, 'mandate-policy');
    if ('refused' in opened) throw Problem.invalidField('approval', opened.refused);
    const event = readEvent(opened.event);
    const approval = typeof event === 'object' && event.type === APPROVED ? approvalOf(event) : undefined;
    if (approval?.paymentId !== paymentId)
      throw Problem.invalidField('approval', 'is not the approval of this payment');
    return approval;
  }
}
