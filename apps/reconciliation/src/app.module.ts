import { Module } from '@nestjs/common';
import { InternalApiModule } from '#service';
import { AccountingModule } from './accounting/accounting.module.js';
import { BooksModule } from './books/books.module.js';
import { ClosesModule } from './closes/closes.module.js';
import { FindingsModule } from './findings/findings.module.js';
import { JournalModule } from './journal/journal.module.js';
import { MetricsModule } from './metrics/metrics.module.js';
import { PaymentsModule } from './payments/payments.module.js';
import { ReportsModule } from './reports/reports.module.js';
import { SearchModule } from './search/search.module.js';
import { StatementsModule } from './statements/statements.module.js';
import { WebhooksModule } from './webhooks/webhooks.module.js';

@Module({
  imports: [
    InternalApiModule,
    AccountingModule,
    BooksModule,
    ClosesModule,
    FindingsModule,
    JournalModule,
    MetricsModule,
    PaymentsModule,
    ReportsModule,
    SearchModule,
    StatementsModule,
    WebhooksModule,
  ],
})
export class AppModule {}
