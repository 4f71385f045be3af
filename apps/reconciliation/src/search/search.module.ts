import { Module } from '@nestjs/common';
import { repeating } from '#service';
import { MatchingModule } from '../matching/matching.module.js';
import { BalanceController } from './balance.controller.js';
import type { ReconciliationSettings } from '../settings.js';
import { SearchService } from './search.service.js';

const everyMs = (settings: ReconciliationSettings): number => settings.searchIntervalSeconds * 1_000;

@Module({
  imports: [MatchingModule],
  controllers: [BalanceController],
  providers: [
    SearchService,
    repeating('Reading Transaction Search', everyMs, SearchService, (search) => search.fillGaps(), 'search'),
  ],
  exports: [SearchService],
})
export class SearchModule {}
