import { Module } from '@nestjs/common';
import { APP_GUARD } from '@nestjs/core';
import { StopsModule } from '../stops/stops.module.js';
import { UpstreamsModule } from '../upstreams/upstreams.module.js';
import { AccessGuard } from './access.guard.js';
import { KeyVerifier } from './key-verifier.js';
import { KeysController } from './keys.controller.js';
import { KeysService } from './keys.service.js';
import { OidcController } from './oidc.controller.js';
import { OidcVerifier } from './oidc-verifier.js';
import { PayPalTokens } from './paypal-tokens.js';
import { RateLimiter } from './rate-limiter.js';

@Module({
  imports: [StopsModule, UpstreamsModule],
  controllers: [KeysController, OidcController],
  providers: [
    { provide: APP_GUARD, useClass: AccessGuard },
    KeysService,
    KeyVerifier,
    OidcVerifier,
    PayPalTokens,
    RateLimiter,
  ],
  exports: [KeysService, PayPalTokens, RateLimiter],
})
export class AccessModule {}
