import { Body, Controller, Param } from '@nestjs/common';
import { actorOf, INTERNAL_ROUTES, readEvent, type BodyOf, type Caller } from '#contracts';
import { Keyring } from '#eventing';
import { CallerOf, Problem, Route } from '#service';
import { approvalOf, APPROVED, type Approval, type Status } from '../rules/execution-state.js';
import { CancellationsService } from './cancellations.service.js';
import { ResolutionsService } from './resolutions.service.js';

@Controller()
export class ResolutionsController {
  constructor(
    private readonly keyring: Keyring,
    private readonly resolutions: ResolutionsService,
    private readonly cancellations: CancellationsService,
  ) {}

  @Route(INTERNAL_ROUTES.resolve)
  async resolve(
    @Param('id') id: string,
    @Body() { approval, resolution }: BodyOf<typeof INTERNAL_ROUTES.resolve>,
    @CallerOf() caller: Caller,
  ): Promise<{ status: Status }> {
    return {
      status: await this.resolutions.resolve(this.verified(approval, id), resolution, actorOf(caller)),
    };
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
