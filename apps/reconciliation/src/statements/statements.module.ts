import { Module } from '@nestjs/common';
import { MatchingModule } from '../matching/matching.module.js';
import { DeadLoadsWorker } from './dead-loads.worker.js';
import { StatementReader } from './statement-reader.js';
import { StatementsController } from './statements.controller.js';
import { StatementsService } from './statements.service.js';

@Module({
  imports: [MatchingModule],
  controllers: [StatementsController],
  providers: [DeadLoadsWorker, StatementReader, StatementsService],
})
export class StatementsModule {}
