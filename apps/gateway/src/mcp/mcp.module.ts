import { Module } from '@nestjs/common';
import { AccessModule } from '../access/access.module.js';
import { PaymentsModule } from '../payments/payments.module.js';
import { RunsModule } from '../runs/runs.module.js';
import { TasksModule } from '../tasks/tasks.module.js';
import { UpstreamsModule } from '../upstreams/upstreams.module.js';
import { AgentTools } from './agent-tools.js';
import { CompactTools } from './compact-tools.js';
import { DocumentTools } from './document-tools.js';
import { DriftTools } from './drift-tools.js';
import { McpController } from './mcp.controller.js';
import { RunTools } from './run-tools.js';

@Module({
  imports: [AccessModule, PaymentsModule, RunsModule, TasksModule, UpstreamsModule],
  controllers: [McpController],
  providers: [AgentTools, CompactTools, DocumentTools, DriftTools, RunTools],
})
export class McpModule {}
