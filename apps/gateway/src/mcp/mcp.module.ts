import { Module } from '@nestjs/common';
import { AccessModule } from '../access/access.module.js';
import { PaymentsModule } from '../payments/payments.module.js';
import { RunsModule } from '../runs/runs.module.js';
import { TasksModule } from '../tasks/tasks.module.js';
import { UpstreamsModule } from '../upstreams/upstreams.module.js';
import { DocumentTools } from './document-tools.js';
import { DriftTools } from './drift-tools.js';
import { HoldTasks } from './hold-tasks.js';
import { MandateTools } from './mandate-tools.js';
import { McpController } from './mcp.controller.js';
import { Origins } from './origins.js';
import { PayeeTools } from './payee-tools.js';
import { PaymentTools } from './payment-tools.js';
import { RunTools } from './run-tools.js';
import { ToolSets } from './tool-sets.js';

@Module({
  imports: [AccessModule, PaymentsModule, RunsModule, TasksModule, UpstreamsModule],
  controllers: [McpController],
  providers: [
    DocumentTools,
    DriftTools,
    HoldTasks,
    MandateTools,
    Origins,
    PayeeTools,
    PaymentTools,
    RunTools,
    ToolSets,
  ],
})
export class McpModule {}
