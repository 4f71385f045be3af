import { Module } from '@nestjs/common';
import { Database } from '#eventing';
import { repeating } from '#service';
import { MatchingModule } from '../matching/matching.module.js';
import { dropDeadLoads } from './loads.js';
import { StatementReader } from './statement-reader.js';
import { StatementsController } from './statements.controller.js';
import { StatementsService } from './statements.service.js';
import { TypesController } from './types.controller.js';

@Module({
  imports: [MatchingModule],
  controllers: [StatementsController, TypesController],
  providers: [
    repeating('Dropping unfinished imports', 3_600_000, Database, dropDeadLoads),
    StatementReader,
    StatementsService,
  ],
})
export class StatementsModule {}
