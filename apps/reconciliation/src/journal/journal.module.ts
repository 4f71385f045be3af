import { Module } from '@nestjs/common';
import { ReportsModule } from '../reports/reports.module.js';
import { SearchModule } from '../search/search.module.js';
import { JournalController } from './journal.controller.js';

@Module({
  imports: [ReportsModule, SearchModule],
  controllers: [JournalController],
})
export class JournalModule {}
