import { Module } from '@nestjs/common';
import { AccessModule } from '../access/access.module.js';
import { UpstreamsModule } from '../upstreams/upstreams.module.js';
import { TasksController } from './tasks.controller.js';
import { TasksService } from './tasks.service.js';

@Module({
  imports: [AccessModule, UpstreamsModule],
  controllers: [TasksController],
  providers: [TasksService],
  exports: [TasksService],
})
export class TasksModule {}
