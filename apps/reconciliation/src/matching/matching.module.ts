import { Module } from '@nestjs/common';
import { repeating } from '#service';
import { MatchesController } from './matches.controller.js';
import { MatchingWorker } from './matching.worker.js';
import { StuckPaymentsWorker } from './stuck-payments.worker.js';
import { Watermark } from './watermark.js';

@Module({
  controllers: [MatchesController],
  providers: [
    // Apart from matching, which goes on while the broker is down.
    repeating('Catching up', 1_000, MatchingWorker, (matching) => matching.catchUp()),
    MatchingWorker,
    StuckPaymentsWorker,
    Watermark,
  ],
  exports: [MatchingWorker, Watermark],
})
export class MatchingModule {}
