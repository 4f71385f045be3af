import { Module } from '@nestjs/common';
import { AlertsModule } from '../alerts/alerts.module.js';
import { AnchorModule } from '../anchor/anchor.module.js';
import { ChainModule } from '../chain/chain.module.js';
import { CheckpointSigner } from './checkpoint-signer.js';
import { CheckpointWorker } from './checkpoint.worker.js';

@Module({
  imports: [AlertsModule, AnchorModule, ChainModule],
  providers: [CheckpointSigner, CheckpointWorker],
  exports: [CheckpointSigner, CheckpointWorker],
})
export class CheckpointsModule {}
