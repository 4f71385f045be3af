import { Module } from '@nestjs/common';
import { Backlog } from './backlog.js';
import { ChainEventsController } from './chain.events.controller.js';
import { Sequencer } from './sequencer.js';

@Module({
  controllers: [ChainEventsController],
  providers: [Backlog, Sequencer],
  exports: [Backlog, Sequencer],
})
export class ChainModule {}
