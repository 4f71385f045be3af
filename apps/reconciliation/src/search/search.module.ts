import { Module } from '@nestjs/common';
import { MatchingModule } from '../matching/matching.module.js';
import { SearchService } from './search.service.js';
import { SearchWorker } from './search.worker.js';

@Module({
  imports: [MatchingModule],
  providers: [SearchService, SearchWorker],
  exports: [SearchService],
})
export class SearchModule {}
