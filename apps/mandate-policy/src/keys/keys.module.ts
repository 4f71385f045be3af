import { Module } from '@nestjs/common';
import { repeating } from '#service';
import { KeysController } from './keys.controller.js';
import { RevocationsService } from './revocations.service.js';

/** Ends the holds that no request did: one that was decided just after the revocation, or left by a crash. */
const RevokedHoldsWorker = repeating(
  'Ending the holds of revoked keys',
  1_000,
  RevocationsService,
  (revocations) => revocations.endSomeHolds(),
);

@Module({ controllers: [KeysController], providers: [RevocationsService, RevokedHoldsWorker] })
export class KeysModule {}
