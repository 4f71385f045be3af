import { Body, Controller, Param } from '@nestjs/common';
import { INTERNAL_ROUTES, type BodyOf, type RevocationEffects, type RevocationNotice } from '#contracts';
import { Database } from '#eventing';
import { Route } from '#service';
import { readEffects } from './key-activity.js';
import { RevocationsService } from './revocations.service.js';

@Controller()
export class KeysController {
  constructor(
    private readonly database: Database,
    private readonly revocations: RevocationsService,
  ) {}

  @Route(INTERNAL_ROUTES.noteRevocation)
  async note(@Body() notice: RevocationNotice): Promise<object> {
    await this.revocations.note(notice);
    return {};
  }

  @Route(INTERNAL_ROUTES.endHoldsOfKey)
  async endHolds(
    @Param('id') id: string,
    @Body() { since }: BodyOf<typeof INTERNAL_ROUTES.endHoldsOfKey>,
  ): Promise<RevocationEffects> {
    while (await this.revocations.endSomeHolds(id));
    return readEffects(this.database, id, since);
  }
}
