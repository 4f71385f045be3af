import { Module } from '@nestjs/common';
import { ReportsModule } from '../reports/reports.module.js';
import { JournalController } from './journal.controller.js';
import { JournalService } from './journal.service.js';
import { ProposalDetailsController } from './proposal-details.controller.js';

@Module({
  imports: [ReportsModule],
  controllers: [JournalController, ProposalDetailsController],
  providers: [JournalService],
})
export class JournalModule {}
