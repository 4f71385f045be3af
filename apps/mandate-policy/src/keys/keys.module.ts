import { Module } from '@nestjs/common';
import { KeysController } from './keys.controller.js';
import { RevocationsService } from './revocations.service.js';
import { RevokedHoldsWorker } from './revoked-holds.worker.js';

@Module({ controllers: [KeysController], providers: [RevocationsService, RevokedHoldsWorker] })
export class KeysModule {}
