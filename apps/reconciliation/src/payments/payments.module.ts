import { Module } from '@nestjs/common';
import { MatchingModule } from '../matching/matching.module.js';
import { PaymentsEventsController } from './payments.events.controller.js';

@Module({
  imports: [MatchingModule],
  controllers: [PaymentsEventsController],
})
export class PaymentsModule {}
