import { Module } from '@nestjs/common';
import { ReportsModule } from '../reports/reports.module.js';
import { ClosesController } from './closes.controller.js';
import { ClosesService } from './closes.service.js';

@Module({ imports: [ReportsModule], controllers: [ClosesController], providers: [ClosesService] })
export class ClosesModule {}
