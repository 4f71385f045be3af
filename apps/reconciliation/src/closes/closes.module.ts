import { Module } from '@nestjs/common';
import { ReportsModule } from '../reports/reports.module.js';
import { ClosesController } from './closes.controller.js';

@Module({ imports: [ReportsModule], controllers: [ClosesController] })
export class ClosesModule {}
