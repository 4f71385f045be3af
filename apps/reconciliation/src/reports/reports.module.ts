import { Module } from '@nestjs/common';
import { MatchingModule } from '../matching/matching.module.js';
import { SearchModule } from '../search/search.module.js';
import { ReportsController } from './reports.controller.js';
import { ReportsService } from './reports.service.js';
import { SnapshotsService } from './snapshots.service.js';

@Module({
  imports: [MatchingModule, SearchModule],
  controllers: [ReportsController],
  providers: [ReportsService, SnapshotsService],
  exports: [ReportsService, SnapshotsService],
})
export class ReportsModule {}
