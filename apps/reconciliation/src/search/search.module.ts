import { Module } from '@nestjs/common';
import { MatchingModule } from '../matching/matching.module.js';
import { BalanceController } from './balance.controller.js';
import { SearchService } from './search.service.js';
import { SearchWorker } from './search.worker.js';

@Module({
  imports: [MatchingModule],
  controllers: [BalanceController],
  providers: [SearchService, SearchWorker],
  exports: [SearchService],
})
export class SearchModule {}
