import { setTimeout as sleep } from 'node:timers/promises';
import { Body, Controller, Param } from '@nestjs/common';
import { actorOf, INTERNAL_ROUTES, readEvent, type BodyOf, type Caller } from '#contracts';
import { Database, Keyring } from '#eventing';
import { PayPalClient } from '#paypal-client';
import { CallerOf, Problem, Route } from '#service';
import { ExecutionsService } from '../executions/executions.service.js';
import { approvalOf, APPROVED, isInDoubt, type Approval, type Status } from '../rules/execution-state.js';
import { resolve } from '../rules/resolve.js';
import { otherOwnerOf } from '../executions/executions.repository.js';
import { CancellationsService } from './cancellations.service.js';

const TRIES_WHILE_IN_FLIGHT = 20;
const IN_FLIGHT_PAUSE_MS = 100;

@Controller()
export class ResolutionsController {
  constructor(
    private readonly database: Database,
    private readonly keyring: Keyring,
    private readonly paypal: PayPalClient,
    private readonly executions: ExecutionsService,
    private readonly cancellations: CancellationsService,
  ) {}

  @Route(INTERNAL_ROUTES.resolve)
  async resolve(
    @Param('id') id: string,
    @Body() { approval: message, resolution }: BodyOf<typeof INTERNAL_ROUTES.resolve>,
    @CallerOf() caller: Caller,
  ): Promise<{ status: Status }> {
    const [approval, by] = [this.verified(message, id), actorOf(caller)];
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
      if (!isInFlight) return { status };
      await sleep(IN_FLIGHT_PAUSE_MS);
    }
    throw Problem.conflict(
      `A call to PayPal for this payment is in flight. Send the same request again in ${Math.ceil(this.paypal.connection.timeoutMs / 1_000)} seconds, by when it will have timed out.`,
    );
  }

  @Route(INTERNAL_ROUTES.cancelPayout)
  async cancel(
    @Param('id') id: string,
    @Body() { approval, note }: BodyOf<typeof INTERNAL_ROUTES.cancelPayout>,
    @CallerOf() caller: Caller,
  ): Promise<{ status: Status }> {
    return { status: await this.cancellations.cancel(this.verified(approval, id), actorOf(caller), note) };
  }

  /** The signed approval comes with the call, because the executor may never have received it. */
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
