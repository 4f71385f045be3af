import { Module } from '@nestjs/common';
import { StopsController } from './stops.controller.js';
import { SweepService } from './sweep.service.js';

/** What the executor is told about approved payments: which are stopped, and which released. */
@Module({ controllers: [StopsController], providers: [SweepService], exports: [SweepService] })
export class StopsModule {}
