import { Module } from '@nestjs/common';
import { AccessModule } from './access/access.module.js';
import { DocumentsModule } from './documents/documents.module.js';
import { HolesModule } from './holes/holes.module.js';
import { McpModule } from './mcp/mcp.module.js';
import { NotificationsModule } from './notifications/notifications.module.js';
import { PaymentsModule } from './payments/payments.module.js';
import { PayPalModule } from './paypal/paypal.module.js';
import { ReconciliationModule } from './reconciliation/reconciliation.module.js';
import { RunsModule } from './runs/runs.module.js';
import { SpendModule } from './spend/spend.module.js';
import { TasksModule } from './tasks/tasks.module.js';
import { TraceModule } from './trace/trace.module.js';
import { UpstreamsModule } from './upstreams/upstreams.module.js';

@Module({
  imports: [
    AccessModule,
    DocumentsModule,
    HolesModule,
    McpModule,
    NotificationsModule,
    PaymentsModule,
    PayPalModule,
    ReconciliationModule,
    RunsModule,
    SpendModule,
    TasksModule,
    TraceModule,
    UpstreamsModule,
  ],
})
export class AppModule {}
