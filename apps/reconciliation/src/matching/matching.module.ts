import { Module } from '@nestjs/common';
import { CatchUpWorker } from './catch-up.worker.js';
import { MatchesController } from './matches.controller.js';
import { MatchingWorker } from './matching.worker.js';
import { StuckPaymentsWorker } from './stuck-payments.worker.js';
import { Watermark } from './watermark.js';

@Module({
  controllers: [MatchesController],
  providers: [CatchUpWorker, MatchingWorker, StuckPaymentsWorker, Watermark],
  exports: [MatchingWorker, Watermark],
})
export class MatchingModule {}
