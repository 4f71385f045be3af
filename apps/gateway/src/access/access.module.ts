import { Module } from '@nestjs/common';
import { APP_GUARD } from '@nestjs/core';
import { UpstreamsModule } from '../upstreams/upstreams.module.js';
import { AccessGuard } from './access.guard.js';
import { KeyVerifier } from './key-verifier.js';
import { KeysController } from './keys.controller.js';
import { KeysService } from './keys.service.js';
import { MadeKeys } from './made-keys.js';
import { OidcController } from './oidc.controller.js';
import { OidcVerifier } from './oidc-verifier.js';
import { RateLimiter } from './rate-limiter.js';
import { RevocationsService } from './revocations.service.js';
import { RevocationsWorker } from './revocations.worker.js';

@Module({
  imports: [UpstreamsModule],
  controllers: [KeysController, OidcController],
  providers: [
    { provide: APP_GUARD, useClass: AccessGuard },
    KeysService,
    KeyVerifier,
    MadeKeys,
    OidcVerifier,
    RateLimiter,
    RevocationsService,
    RevocationsWorker,
  ],
  exports: [KeysService, RateLimiter],
})
export class AccessModule {}
