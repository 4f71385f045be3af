import { Module } from '@nestjs/common';
import { InternalApiModule } from '#service';
import { ChainModule } from './chain/chain.module.js';
import { CheckpointsModule } from './checkpoints/checkpoints.module.js';
import { ProofsModule } from './proofs/proofs.module.js';
import { TraceModule } from './trace/trace.module.js';
import { VerificationModule } from './verification/verification.module.js';

@Module({
  imports: [InternalApiModule, ChainModule, CheckpointsModule, ProofsModule, TraceModule, VerificationModule],
})
export class AppModule {}
